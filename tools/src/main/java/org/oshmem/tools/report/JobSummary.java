package org.oshmem.tools.report;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/** The result of a first pass over a trace. Its size is bounded, however many calls the trace has. */
public final class JobSummary {
    private static final int MAX_NAMED = 8;

    record Failure(int culprit, String reason) {}

    final TraceFolder folder;
    final JobTotals totals;
    final Clocks clocks = new Clocks();
    final MatchedCalls matchedCalls;
    final List<PeTimeline> timelines = new ArrayList<>();

    @Nullable
    Failure failure;

    private final BitSet withoutTimeline = new BitSet();
    private final BitSet withoutTotals = new BitSet();

    private JobSummary(TraceFolder folder) {
        this.folder = folder;
        totals = new JobTotals(folder.nPes());
        matchedCalls = new MatchedCalls(folder.nPes(), clocks);
    }

    /** Throws {@link ShmemException} with the file, the line and the cause, if a file is not what the format says. */
    public static JobSummary read(TraceFolder folder) throws IOException {
        JobSummary job = new JobSummary(folder);
        for (int pe = 0; pe < folder.nPes(); pe++) {
            job.readTotals(pe, job.readTimeline(pe));
        }
        double earliest =
                job.timelines.stream().mapToDouble(pe -> pe.offset).min().orElse(0);
        job.timelines.forEach(pe -> pe.offset -= earliest);
        job.matchedCalls.settle(job.timelines);
        return job;
    }

    /** Shows each timeline's records to {@code reader} in turn, now that the clocks are aligned and calls are matched. */
    void readAgain(BiConsumer<PeTimeline, TraceFile> reader) throws IOException {
        for (PeTimeline pe : timelines) {
            try (TraceFile file = new TraceFile(folder.timeline(pe.header.pe()))) {
                for (long record = 0; record < pe.records && file.next(); record++) {
                    reader.accept(pe, file);
                }
            }
        }
    }

    private @Nullable PeHeader readTimeline(int pe) throws IOException {
        withoutTimeline.set(pe);
        if (!Files.exists(folder.timeline(pe))) {
            return null;
        }
        try (TraceFile file = new TraceFile(folder.timeline(pe))) {
            PeHeader header = file.header("oshmem_trace", pe, folder.nPes());
            if (header != null) {
                PeTimeline timeline = new PeTimeline(header);
                for (; file.next(); timeline.records++) {
                    add(timeline, file);
                }
                clocks.place(timeline);
                timelines.add(timeline);
                withoutTimeline.clear(pe);
            }
            return header;
        }
    }

    private void add(PeTimeline timeline, TraceFile file) {
        Fields record = file.record;
        double time = record.has("ts") ? record.micros("ts") : 0;
        timeline.end = Math.max(timeline.end, time);
        if (file.isCall()) {
            double duration = record.micros("dur");
            timeline.addCall(record.micros("ts"), duration);
            matchedCalls.add(timeline, file, time, duration);
            return;
        }
        switch (record.text("name")) {
            case "timeline_full" -> timeline.isFull = true;
            case "pe_closed" -> timeline.isClosed = true;
            case "job_failed" -> {
                timeline.failedAt = time;
                int culprit = (int) file.args.whole("culprit", Integer.MIN_VALUE, Integer.MAX_VALUE);
                // Prefer the record of the PE at fault, which has the most detail.
                if (failure == null || culprit == timeline.header.pe()) {
                    failure = new Failure(culprit, file.args.text("reason"));
                }
            }
            default -> {} // records for Perfetto only, or from a later release
        }
    }

    private void readTotals(int pe, @Nullable PeHeader ofTimeline) throws IOException {
        withoutTotals.set(pe);
        if (!Files.exists(folder.totals(pe))) {
            return;
        }
        try (TraceFile file = new TraceFile(folder.totals(pe))) {
            PeHeader header = file.header("oshmem_totals", pe, folder.nPes());
            if (header != null) {
                if (ofTimeline != null && !header.equals(ofTimeline)) {
                    throw file.refusal(
                            "it is from another job than " + folder.timeline(pe).getFileName());
                }
                totals.add(pe, file);
                withoutTotals.set(pe, !file.isComplete());
            }
        }
    }

    /** From the first PE's start to the last thing recorded, in microseconds. */
    double duration() {
        return timelines.stream().mapToDouble(pe -> pe.offset + pe.end).max().orElse(0);
    }

    /** Sentences that say what the trace lacks. They quote no text from the trace. */
    public List<String> caveats() {
        List<String> caveats = new ArrayList<>();
        if (!withoutTimeline.isEmpty()) {
            caveats.add("There is no timeline of " + named(withoutTimeline)
                    + ". If hosts wrote to disks of their own, copy all files into one folder.");
        }
        if (!withoutTotals.isEmpty()) {
            caveats.add("The totals of " + named(withoutTotals)
                    + " are missing or cut short, so traffic, sizes and calls are too low.");
        }
        BitSet unclosed = where(pe -> !pe.isClosed);
        if (!unclosed.isEmpty()) {
            caveats.add("The trace of " + named(unclosed)
                    + " stops before the PE closed: it was killed, exited early, ran out of disk or is still running.");
        }
        BitSet full = where(pe -> pe.isFull);
        if (!full.isEmpty()) {
            double shown =
                    timelines.stream().mapToDouble(pe -> (double) pe.calls).sum();
            caveats.add("The timeline of " + named(full)
                    + " reached its share of monitor_trace_max_size. Timeline, call sites and waits leave out "
                    + Units.count(Math.max(0, totals.sum(sums -> sums.calls) - shown))
                    + " later calls; traffic, sizes and calls count them all.");
        }
        return caveats;
    }

    private BitSet where(Predicate<PeTimeline> condition) {
        BitSet pes = new BitSet();
        timelines.stream().filter(condition).forEach(pe -> pes.set(pe.header.pe()));
        return pes;
    }

    private String named(BitSet pes) {
        int count = pes.cardinality();
        String list = pes.stream().limit(MAX_NAMED).mapToObj(Integer::toString).collect(joining(", "));
        return (count == 1 ? "PE " : "PEs ")
                + list
                + (count > MAX_NAMED ? " and " + (count - MAX_NAMED) + " more" : "");
    }
}
