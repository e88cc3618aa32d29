package org.oshmem.spi;

/**
 * An algorithm that goes in steps, none of which waits for another member. A non-blocking call then needs no thread of its
 * own: one engine on each PE advances the calls of all teams. The rules of {@link Algorithm} apply, from {@link #start}
 * until {@link #progress} returns {@link #DONE}, and the {@link Call} is valid for that long.
 *
 * <p>Successive steps may run on different threads, but never at once, and each sees what the one before it did. A step
 * must not use the {@link Waiter}, a {@link Subgroup} or anything else that waits for a member.
 *
 * <p>A team's calls follow each other, unless the candidate is {@linkplain Candidate#overlapping overlapping}.
 */
public abstract class NonBlockingAlgorithm implements Algorithm {
    /** What {@link #progress} returns when this member's part of the call is complete. */
    public static final int DONE = -2;

    /** What {@link #progress} returns if it has done something, and the call goes on. */
    public static final int ADVANCED = -3;

    private final Waiter waiter;

    /** Keeps the context's waiter, for blocking calls. */
    protected NonBlockingAlgorithm(AlgorithmContext context) {
        this.waiter = context.waiter();
    }

    /**
     * Returns whether this call can go in steps. If not, as when it must first make scratch memory, the runtime calls
     * {@link #run} on a thread. It must change nothing.
     */
    public boolean canStart(Call call) {
        return true;
    }

    /** Begins a call. The program is waiting for it to return, so leave long work to {@link #progress}. */
    public abstract void start(Call call);

    /**
     * Does what can be done without waiting.
     *
     * @return {@link #DONE}; or {@link #ADVANCED}; or, only if it has done nothing, what it would pass to
     *     {@link Waiter#idle}: the member without which it cannot go on, or {@link Waiter#ANY_PE}
     */
    public abstract int progress(Call call);

    /**
     * Takes the steps one after another. Override it if a blocking call can be done faster. Members may mix the two forms
     * in one call.
     */
    @Override
    public void run(Call call) {
        start(call);
        long state = Waiter.START;
        for (int result = progress(call); result != DONE; result = progress(call)) {
            state = result == ADVANCED ? Waiter.START : waiter.idle(state, result);
        }
    }
}
