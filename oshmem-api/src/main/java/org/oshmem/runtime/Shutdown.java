package org.oshmem.runtime;

import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.device.DeviceSlot;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.stall.StallWatchdog;
import org.oshmem.runtime.team.WorldCalls;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.waiting.WaitRegistry;

/** The world's last call, in which the PEs of a healthy job leave together. */
record Shutdown(
        TeamCore world,
        WorldCalls worldCalls,
        StallWatchdog watchdog,
        @Nullable Monitors monitors,
        DeviceSlot device,
        Transports transports,
        WaitRegistry waits) {
    /** Returns the error of a request that the program never looked at, if there is one. */
    @Nullable
    ShmemException run() {
        world.leave(() -> {
            worldCalls.leaveOtherTeams();
            watchdog.markHostLeaving();
            worldCalls.drain();
            watchdog.markLeaving();
            world.control.barrier();
            watchdog.stopChecks();
            if (monitors != null) {
                monitors.summarize(world.control);
            }
            device.freeAll();
            transports.awaitPeersLastOperations(waits);
            watchdog.detach();
        });
        return worldCalls.reportLeftovers();
    }
}
