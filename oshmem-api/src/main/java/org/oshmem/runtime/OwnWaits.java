package org.oshmem.runtime;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Waiter;

/** This PE's long waits, which its threads show here, and what it therefore says of itself. */
final class OwnWaits {
    /** A thread says nothing when its wait ends; it only stops looking around. */
    private static final long FRESH_NANOS = 600_000_000;

    private final Thread mainThread = Thread.currentThread();
    private final Map<Thread, Wait> waits = new ConcurrentHashMap<>();

    /** A wait in the bootstrap, which cannot look around. */
    private volatile @Nullable Wait gathering;

    private volatile @Nullable Pe pe;

    void show(Wait wait) {
        waits.put(wait.thread(), wait);
    }

    void started(Pe owner) {
        pe = owner;
    }

    <R> R gather(Supplier<R> inBootstrap) {
        long now = System.nanoTime();
        gathering = new Wait(Thread.currentThread(), now, now, null, Waiter.ANY_PE, false, null);
        try {
            return inBootstrap.get();
        } finally {
            gathering = null;
        }
    }

    boolean isGathering() {
        return gathering != null;
    }

    /** The one that has lasted longest. */
    @Nullable
    Wait longest() {
        long now = System.nanoTime();
        Wait longest = gathering;
        longest = longest == null ? null : longest.seenAt(now);
        waits.values().removeIf(wait -> now - wait.seenNanos() > FRESH_NANOS);
        for (Wait wait : waits.values()) {
            if (longest == null || wait.startNanos() - longest.startNanos() < 0) {
                longest = wait;
            }
        }
        return longest;
    }

    Whereabouts describe(long teamId) {
        Wait wait = longest();
        CallSite site = CallSite.of(wait == null ? mainThread : wait.thread());
        Pe owner = pe;
        long calls = owner == null
                ? Long.MAX_VALUE
                : owner.teams().stream()
                        .filter(team -> team.id == teamId)
                        .mapToLong(team -> team.call.number())
                        .max()
                        .orElse(Long.MAX_VALUE);
        if (wait == null || site.method() == null) {
            site = wait == null ? site : CallSite.of(mainThread);
            String doing = site.method() == null ? "running its own code" : "passing through " + site.method() + "()";
            return new Whereabouts(doing + site.line(), 0, 0, Waiter.ANY_PE, Waiter.ANY_PE, 0, calls);
        }
        Wait.TeamCall team = wait.team();
        // A thread of the library's own has no line, but the program's, which may wait for it, has.
        String line = site.line().isEmpty() ? CallSite.of(mainThread).line() : site.line();
        return new Whereabouts(
                "in " + Objects.requireNonNullElse(wait.call(), site.method() + "()") + line,
                wait.startNanos() | 1,
                wait.seenNanos(),
                wait.awaited(),
                wait.needsItsProgram()
                                && owner != null
                                && owner.bystanders.isAlone(wait.thread())
                                && !owner.bystanders.hasBusyPool()
                        ? wait.awaited()
                        : Waiter.ANY_PE,
                team == null ? 0 : Hash.of(team.teamId(), team.number()) | 1,
                calls);
    }
}
