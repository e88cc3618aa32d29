package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.algorithm.AlgorithmTable;
import org.oshmem.runtime.algorithm.Instances;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitRecord;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.spi.Collective;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Waiter;

/**
 * A non-blocking call that is one call of a {@link NonBlockingAlgorithm}. Its {@link CollectiveQueue} lets one thread at a
 * time take its steps.
 */
public final class SteppedCall {
    /** The spans of a call, which has been checked. */
    record Spans(AbstractSpan<?> dest, AbstractSpan<?> source, long bytes) {
        boolean dependOn(Spans earlier) {
            return overlap(dest, earlier.dest) || overlap(dest, earlier.source) || overlap(source, earlier.dest);
        }

        private static boolean overlap(AbstractSpan<?> a, AbstractSpan<?> b) {
            return Operands.overlap(a, a.length, b, b.length);
        }
    }

    /** On one host, a call of up to this size usually needs only its first step before peers can finish. */
    private static final long SMALL_BYTES = 1024;

    private static final long LONG_WAIT_NANOS = 50_000_000;

    private final TeamCore team;
    private final String name;
    private final Collective kind;
    private final AlgorithmTable.Entry entry;
    private final Instances instances;
    private final @Nullable Spans spans;
    private final Runnable describer;
    private CollectiveCall call;
    private @Nullable NonBlockingAlgorithm algorithm;
    private long startNanos;
    private boolean isDone;

    private int awaited = Waiter.ANY_PE;
    private boolean hasMoved = true;
    private long movedNanos;
    private @Nullable WaitRecord wait;

    /**
     * @param spans null for a barrier
     * @param describer begins the team's {@link CollectiveCall}, just as the blocking form would
     */
    SteppedCall(
            TeamCore team,
            String name,
            Collective kind,
            AlgorithmTable.Entry entry,
            @Nullable Spans spans,
            Runnable describer) {
        this.team = team;
        this.name = name;
        this.kind = kind;
        this.entry = entry;
        this.instances = requireNonNull(entry.instances());
        this.spans = spans;
        this.describer = describer;
        this.call = team.call;
    }

    boolean isUrgent() {
        return !team.region.isMappedByAll || (spans != null && spans.bytes() > SMALL_BYTES);
    }

    /** Whether it may begin while that one is under way. A barrier says that earlier calls have ended, so it may not. */
    boolean canOverlap(SteppedCall earlier) {
        return instances.overlap()
                && earlier.instances.overlap()
                && instances.peek() != earlier.algorithm
                && spans != null
                && earlier.spans != null
                && !spans.dependOn(earlier.spans);
    }

    /** Gives the call its number. The first of several that overlap takes the team for them all. */
    void begin(boolean isFirst) {
        team.checkOpen(name);
        if (isFirst) {
            team.take(name);
        }
        describer.run();
    }

    /** For a call that has begun. Returns false if it must {@link #runBlocking} instead. */
    boolean tryStart() {
        if (!instances.peek().canStart(call)) {
            return false;
        }
        startNanos = team.isMonitored() ? System.nanoTime() : 0;
        if (instances.overlap()) {
            call = team.call.snapshot();
        }
        algorithm = instances.take();
        algorithm.start(call);
        team.spml.activity.note();
        return true;
    }

    void runBlocking() {
        try {
            team.runOnHost(kind);
            publish();
        } finally {
            giveTeamBack();
        }
    }

    /** Takes a step, and returns whether anything moved. */
    boolean advance(WaitRegistry waits) {
        if (isDone) {
            return false;
        }
        int result = requireNonNull(algorithm).progress(call);
        isDone = result == NonBlockingAlgorithm.DONE;
        boolean moved = isDone || result == NonBlockingAlgorithm.ADVANCED;
        if (moved) {
            team.spml.activity.note(); // a step may have set a flag on which a peer sleeps
        }
        if (moved || result != awaited) {
            hasMoved = true;
            awaited = moved ? Waiter.ANY_PE : result;
            unlist(waits);
        }
        return moved;
    }

    /** On the engine's thread, just after a step: shows the stall detector a call that has stood still for long. */
    void watch(WaitRegistry waits, long now) {
        if (hasMoved) {
            hasMoved = false;
            movedNanos = now;
        } else if (now - movedNanos >= LONG_WAIT_NANOS) {
            WaitRecord listed = wait != null ? wait : list(waits);
            if (listed != null) {
                listed.checked(now);
            }
        }
    }

    private @Nullable WaitRecord list(WaitRegistry waits) {
        try {
            // One that has ended waits only for the calls before it.
            WaitRecord record = new WaitRecord(
                    isDone ? WaitKind.OWN_QUEUE : WaitKind.COLLECTIVE,
                    call.toString(),
                    awaited == Waiter.ANY_PE ? awaited : team.worldPe(awaited),
                    team.waiter.teamIds(),
                    movedNanos);
            waits.add(record);
            wait = record;
        } catch (OutOfMemoryError _) {
            // The call goes on, and is listed once the heap has room again.
        }
        return wait;
    }

    void unlist(WaitRegistry waits) {
        if (wait != null) {
            waits.remove(wait);
            wait = null;
        }
    }

    boolean isDone() {
        return isDone;
    }

    /** After its last step, and after the calls before it. */
    void finish() {
        publish();
        team.report(entry, call, startNanos);
        if (call != team.call) {
            team.call.recycle(call);
        }
    }

    private void publish() {
        if (kind == Collective.BARRIER) {
            team.progress.passedBarrier();
        } else {
            team.progress.finished(call.number(), !Kinds.isRooted(kind));
        }
    }

    /** For the last of several that overlap. */
    void giveTeamBack() {
        team.call.forgetSpans();
        team.exit();
    }
}
