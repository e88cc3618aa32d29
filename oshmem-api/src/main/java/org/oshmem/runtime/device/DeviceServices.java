package org.oshmem.runtime.device;

import org.oshmem.runtime.access.CompletionGuard;
import org.oshmem.runtime.access.ContextCore;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.memory.HeapOwner;
import org.oshmem.runtime.util.Resources;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.WaitRegistry;

/**
 * The parts of a PE that its GPU uses.
 *
 * @param defaultContext moves data for the calls on a span itself, such as {@code copyFrom}
 * @param drain completes all that this PE has started; it is run inside a collective call on the world
 * @param resources takes what is to be released when the PE closes
 */
public record DeviceServices(
        TeamCore world,
        Backoff backoff,
        WaitRegistry waits,
        CompletionGuard guard,
        ContextCore defaultContext,
        HeapOwner heapOwner,
        Runnable drain,
        Resources resources,
        boolean isMonitored) {}
