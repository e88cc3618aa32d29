package org.oshmem.runtime.device;

import org.oshmem.Team;
import org.oshmem.runtime.collective.Collectives;
import org.oshmem.runtime.message.Messages;

/** What the GPU side needs of the {@link Team} that a program passes to it. */
public interface DeviceTeam {
    TeamOnDevice onDevice();

    Collectives collectives();

    Messages messages();
}
