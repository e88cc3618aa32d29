package org.oshmem.testkit;

/**
 * A trial that went wrong.
 *
 * @param suspect a trial of no more than the call that failed, which may or may not fail too
 * @param what the case, for the user
 */
record Failure(Trial trial, Trial suspect, String what, Throwable cause, boolean canShrink) {
    Failure(Trial trial, Trial suspect, String what, Throwable cause) {
        this(trial, suspect, what, cause, true);
    }

    /** One whose case says enough, or for which a smaller trial would not make the same calls. */
    static Failure asItIs(Trial trial, String what, Throwable cause) {
        return new Failure(trial, trial, what, cause, false);
    }
}
