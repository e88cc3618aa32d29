/**
 * {@code oshmem report}: turns a job's trace into one HTML page, in memory that does not grow with the trace's length.
 *
 * <p>{@code TraceFolder} finds the files and {@code TraceFile} streams their records into a {@code JobSummary}.
 * {@code ReportPage} draws the charts from that, and {@code JoinedTimeline} merges the PEs' timelines for Perfetto.
 * Everything runs on the command's main thread.
 */
@NullMarked
package org.oshmem.tools.report;

import org.jspecify.annotations.NullMarked;
