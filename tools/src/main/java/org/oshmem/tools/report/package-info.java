/**
 * {@code oshmem report}: turns a job's trace into one HTML page, in memory that is bounded whatever the trace's length.
 *
 * <p>{@code TraceFolder} finds the files and {@code TraceFile} streams their records into a {@code JobSummary}, which
 * aligns the clocks and matches the members of each collective. {@code ReportPage} reads the timelines a second time,
 * for the chart, the {@code Delays} and the {@code SiteTotals}. {@code JoinedTimeline} merges them for Perfetto.
 * Everything runs on the command's main thread.
 */
@NullMarked
package org.oshmem.tools.report;

import org.jspecify.annotations.NullMarked;
