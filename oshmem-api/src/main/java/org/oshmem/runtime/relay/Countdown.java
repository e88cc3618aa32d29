package org.oshmem.runtime.relay;

/** Runs an action when it has itself been run a number of times. */
final class Countdown implements Runnable {
    private final Runnable action;
    private long left;

    Countdown(long times, Runnable action) {
        this.left = times;
        this.action = action;
    }

    @Override
    public void run() {
        if (--left == 0) {
            action.run();
        }
    }
}
