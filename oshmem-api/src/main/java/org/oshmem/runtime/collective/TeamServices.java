package org.oshmem.runtime.collective;

import org.oshmem.runtime.access.CompletionGuard;
import org.oshmem.runtime.bootstrap.Topology;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.stall.CallHistories;
import org.oshmem.runtime.transport.ContextRoutes;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.WaitRegistry;

/**
 * The parts of a PE that every team's calls use.
 *
 * @param routes the default context's, on which collectives and messages travel
 * @param isCrowded whether any host of the job has fewer cores than PEs
 */
public record TeamServices(
        Health health,
        Backoff backoff,
        WaitRegistry waits,
        CallHistories histories,
        CompletionGuard guard,
        Transports transports,
        ContextRoutes routes,
        ProgressEngine engine,
        Topology topology,
        boolean isCrowded) {}
