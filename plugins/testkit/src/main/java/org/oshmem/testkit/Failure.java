package org.oshmem.testkit;

/**
 * A trial that went wrong.
 *
 * @param suspect a trial of no more than the call that failed, which may or may not fail too
 * @param what the case, for the user
 */
record Failure(Trial trial, Trial suspect, String what, Throwable cause) {}
