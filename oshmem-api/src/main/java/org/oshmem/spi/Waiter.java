package org.oshmem.spi;

import java.lang.foreign.MemorySegment;
import org.oshmem.JobFailedException;
import org.oshmem.jvm.OutOfLine;

/**
 * The way in which algorithms and transports wait for other PEs. Implemented by the runtime. Call {@link #idle} each
 * time that the condition is found not to hold:
 *
 * {@snippet :
 * for (long state = Waiter.START; !arrived(); ) {
 *     state = waiter.idle(state, peer);
 * }
 * }
 *
 * <p>The waiter keeps the transports making progress. It spins at first if every PE has a core, then yields, and then
 * sleeps. It reports a wait that lasts long, and throws {@link JobFailedException} if the job has failed or the wait
 * can never end.
 *
 * <h2>What an algorithm must tell it</h2>
 *
 * <p>The runtime ends a job whose PEs are deadlocked, and its proof rests on the arguments of {@code idle}. Wrong ones
 * can make it end a correct job. So an algorithm must keep two rules:
 *
 * <ul>
 *   <li>Pass a member's number only if the wait cannot end until that member makes this collective call, or takes its
 *       next step in it. Otherwise pass {@link #ANY_PE}: for example, if a message from any of several members would
 *       end the wait.
 *   <li>Start again from {@link #START} whenever the algorithm makes progress, such as when one of several awaited
 *       messages has arrived. A state that is carried on tells the runtime that nothing has happened since the wait
 *       began.
 * </ul>
 */
public interface Waiter {
    /** The state to pass to the first {@link #idle} of a wait, and to the first one after any progress. */
    long START = 0;

    /** Passed instead of a PE's number if the wait does not depend on one particular PE. */
    int ANY_PE = -1;

    /**
     * Pauses briefly, after which the caller must check its condition again.
     *
     * @param state {@link #START} if the wait has just begun or has made progress; otherwise what the previous call
     *     returned
     * @param pe the PE without which the wait cannot end, or {@link #ANY_PE}. It is a member's number for the waiter of
     *     an {@link AlgorithmContext}, and a world PE number for that of a {@link Job}.
     * @return the state to pass to the next call
     * @throws JobFailedException if the job has failed, or this wait can never end
     */
    long idle(long state, int pe);

    /**
     * Waits until a 64-bit word equals {@code value}. The word is read with {@link Segments#getAcquire}, so what its
     * writer did before setting it is visible afterwards.
     *
     * @param memory native memory that holds the word
     * @param offset where the word lies, in bytes; it must be aligned to 8
     * @param pe the PE that must act before the word gets that value, or {@link #ANY_PE}; the rules of {@link #idle}
     *     apply
     */
    @OutOfLine
    default void awaitEqual(MemorySegment memory, long offset, long value, int pe) {
        for (long state = START; Segments.getAcquire(memory, offset) != value; ) {
            state = idle(state, pe);
        }
    }

    /** Like {@link #awaitEqual(MemorySegment, long, long, int)}, for one of some {@link Words}. */
    default void awaitEqual(Words words, int index, long value, int pe) {
        for (long state = START; words.getAcquire(index) != value; ) {
            state = idle(state, pe);
        }
    }

    /**
     * Like {@link #awaitEqual(MemorySegment, long, long, int)}, but waits until the word is at least {@code value},
     * compared as signed. Use it for a counter, which a fast peer may already have raised further.
     */
    @OutOfLine
    default void awaitAtLeast(MemorySegment memory, long offset, long value, int pe) {
        for (long state = START; Segments.getAcquire(memory, offset) < value; ) {
            state = idle(state, pe);
        }
    }
}
