/**
 * {@code monitor/trace}: writes a timeline and exact totals for each PE, in the format of {@code docs/tracing.md}.
 *
 * <p>{@code TraceComponent} makes a {@code Recorder} for each PE, which adds every call to a {@code Timeline} and to
 * the {@code Totals}. {@code TraceFiles} names and creates the two files. {@code SiteSampler} picks the calls for which
 * {@code ProgramFrames} finds the program's line.
 *
 * <p>Every thread that makes a traced call enters the recorder, whose locks guard all state. Each recorder also starts
 * the daemon thread {@code oshmem-trace}, which saves twice a second, and adds the shutdown hook
 * {@code oshmem-trace-exit}.
 */
@NullMarked
package org.oshmem.trace;

import org.jspecify.annotations.NullMarked;
