package org.oshmem.runtime.monitor;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.health.Failure;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.util.Resources;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Event;
import org.oshmem.spi.Group;
import org.oshmem.spi.Job;
import org.oshmem.spi.Monitor;

/** Passes events to a PE's monitors. If there are none, this object is not made, so that calls pay nothing for it. */
public final class Monitors {
    private static final ThreadLocal<ObservedCall> EVENT = ThreadLocal.withInitial(ObservedCall::new);
    private static final ThreadLocal<Credit> CREDIT = ThreadLocal.withInitial(Credit::new);

    /** The team of a thread's innermost monitored call, and the algorithm that the call counts for so far. */
    private static final class Credit {
        @Nullable
        Group team;

        String algorithm = "";
    }

    private final Monitor[] monitors;
    private final @Nullable Statistics statistics;

    private Monitors(List<Monitor> monitors, @Nullable Statistics statistics) {
        this.monitors = monitors.toArray(Monitor[]::new);
        this.statistics = statistics;
    }

    /** Opens the monitors whose components accept the job. Returns null if there are none. */
    public static @Nullable Monitors open(Registry registry, Job job, Health health, Resources resources) {
        List<Monitor> taken = new ArrayList<>();
        for (Registry.Answer<Monitor> answer :
                registry.query(Framework.MONITOR, (component, settings) -> component.query(job, settings))) {
            if (!answer.offer().isDeclined()) {
                Monitor monitor = LibraryThread.adoptingThreads(answer.offer()::take);
                resources.add(monitor::close);
                health.onFailure(() -> {
                    Failure failure = requireNonNull(health.failure());
                    monitor.jobFailed(failure.culprit(), failure.reason());
                });
                taken.add(monitor);
            }
        }
        Statistics statistics = registry.base().get(BaseParams.STATS) ? new Statistics() : null;
        if (statistics != null) {
            taken.add(statistics);
        }
        return taken.isEmpty() ? null : new Monitors(taken, statistics);
    }

    /** Reports a call that began at {@code startNanos} and has just ended. */
    public void report(String name, long startNanos, int worldPe, long bytes, MemorySpace space) {
        notifyMonitors(EVENT.get().set(name, startNanos, worldPe, bytes, space));
    }

    /** Wraps a team's algorithm so that each of its calls is reported. */
    public Algorithm monitored(ObservedTeam team, Selection.Choice choice, Algorithm algorithm) {
        Candidate candidate = choice.candidate();
        String name = choice.toString();
        return call -> {
            long start = System.nanoTime();
            report(team, candidate, runAs(name, team.group(), algorithm, call), call, start);
        };
    }

    /** Reports a call of that choice's algorithm, which began at {@code startNanos} and has just ended. */
    public void report(ObservedTeam team, Selection.Choice choice, Call call, long startNanos) {
        report(team, choice.candidate(), choice.toString(), call, startNanos);
    }

    private void report(ObservedTeam team, Candidate candidate, String worker, Call call, long startNanos) {
        ObservedCall event = EVENT.get();
        event.set(candidate.collective().toString(), startNanos, Event.NO_PEER, call.bytes(), candidate.space());
        notifyMonitors(event.of(team, call, candidate.collective(), worker));
        event.forgetTeam();
    }

    /** Runs a team's call, and returns {@code name} or that of the last algorithm that the call was passed on to. */
    private static String runAs(String name, Group team, Algorithm algorithm, Call call) {
        Credit credit = CREDIT.get();
        Group outerTeam = credit.team; // an algorithm may be made of calls on other teams
        String outerName = credit.algorithm;
        credit.team = team;
        credit.algorithm = name;
        try {
            algorithm.run(call);
            return credit.algorithm;
        } finally {
            credit.team = outerTeam;
            credit.algorithm = outerName;
        }
    }

    /**
     * Wraps an algorithm that others can pass calls on to. If it runs inside a {@link #monitored} call of the same
     * group, on that call's thread, the whole call is reported as this choice's. It reports no call of its own.
     */
    public Algorithm credited(ObservedTeam team, Selection.Choice choice, Algorithm algorithm) {
        String name = choice.toString();
        return call -> {
            Credit credit = CREDIT.get();
            if (team.group().equals(credit.team)) {
                credit.algorithm = name; // before it runs, since it may pass the call on in its turn
            }
            algorithm.run(call);
        };
    }

    private void notifyMonitors(Event event) {
        for (Monitor monitor : monitors) {
            monitor.observe(event);
        }
    }

    /** Logs the statistics, if they are turned on. Collective; it runs inside the world team's last call. */
    public void summarize(SetupGather world) {
        if (statistics != null) {
            statistics.log(world);
        }
    }
}
