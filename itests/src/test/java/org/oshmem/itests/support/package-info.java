/**
 * What all tests share. {@code TestJob} runs a job of threads, {@code Run} runs a command with a deadline, and
 * {@code Needs} skips a test, with a reason, on a machine that lacks something. Tests run one after another unless they
 * are marked {@code Concurrent}.
 *
 * <p>JUnit's threads enter. This package uses no other package of the tests.
 */
package org.oshmem.itests.support;
