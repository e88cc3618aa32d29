package org.oshmem.tools.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sums the calls by site, kind and size. Every call has its time in the trace, but of short calls only a sample has a
 * site. The rest of each kind and size are shared out among its sites as the sample suggests, so the rows always add up
 * to the exact totals.
 */
final class SiteTotals {
    /** Calls that would make more rows are summed as one. */
    private static final int MAX_ROWS = 20_000;

    private static final int MAX_SITE_ID = 4095;
    private static final Group OTHERS = new Group(new JobTotals.Kind("", "", ""), 0);

    /** @param isEstimate whether it includes a share of calls whose site was not looked up */
    record Row(CallSite site, JobTotals.Kind kind, CallFigures figures, boolean isEstimate) {}

    /** @param sizeClass 0 for no bytes; otherwise k + 1 for sizes above 2^(k-1), up to 2^k */
    private record Group(JobTotals.Kind kind, int sizeClass) {}

    /**
     * @param seen the calls that name the site
     * @param implied the calls without a site that those stand for: n - 1 for each that had a chance of one in n
     */
    private record Sample(CallFigures seen, CallFigures implied) {}

    private record GroupSums(Map<CallSite, Sample> bySite, CallFigures withoutSite) {}

    private final Map<Group, GroupSums> groups = new LinkedHashMap<>();
    private int rowCount;

    /** The sites of the timeline that is being read, by their ids. */
    private final Map<Long, CallSite> sites = new HashMap<>();

    private @Nullable PeTimeline current;

    private Map<Long, CallSite> sitesOf(PeTimeline pe) {
        if (current != pe) {
            current = pe;
            sites.clear();
        }
        return sites;
    }

    void define(PeTimeline pe, Fields args) {
        sitesOf(pe).put(args.whole("site", 0, MAX_SITE_ID), CallSite.of(args));
    }

    /** Adds the file's current call. {@code waited} is NaN if that is not known. */
    void addCall(PeTimeline pe, TraceFile file, double waited) {
        Fields args = file.args;
        long size = args.has("bytes") ? args.whole("bytes", 0, Long.MAX_VALUE) : 0;
        double bytes = (double) size;
        double duration = file.record.micros("dur");
        Group group = new Group(
                new JobTotals.Kind(
                        Units.clip(file.record.text("name")),
                        Units.clip(args.text("algorithm")),
                        Units.clip(file.record.text("cat"))),
                size == 0 ? 0 : 1 + Long.SIZE - Long.numberOfLeadingZeros(size - 1));
        CallSite site = args.has("site") ? siteOf(pe, file) : null;
        GroupSums sums = groups.get(group);
        if (sums == null || (site != null && !sums.bySite.containsKey(site))) {
            if (rowCount == MAX_ROWS) {
                sumsOf(OTHERS).withoutSite.add(1, bytes, duration, waited);
                return;
            }
            rowCount++;
            sums = sumsOf(group);
        }
        if (site == null) {
            sums.withoutSite.add(1, bytes, duration, waited);
            return;
        }
        Sample sample = sums.bySite.computeIfAbsent(site, _ -> new Sample(new CallFigures(), new CallFigures()));
        sample.seen.add(1, bytes, duration, waited);
        if (args.has("oneIn")) {
            sample.implied.add((double) (args.whole("oneIn", 1, Integer.MAX_VALUE) - 1), bytes, duration, waited);
        }
    }

    private CallSite siteOf(PeTimeline pe, TraceFile file) {
        long id = file.args.whole("site", 0, MAX_SITE_ID);
        CallSite site = sitesOf(pe).get(id);
        if (site == null) {
            throw file.refusal("no earlier call_site record defines site " + id);
        }
        return site;
    }

    private GroupSums sumsOf(Group group) {
        return groups.computeIfAbsent(group, _ -> new GroupSums(new LinkedHashMap<>(), new CallFigures()));
    }

    /** The rows, the longest time first. */
    List<Row> rows() {
        List<Row> rows = new ArrayList<>();
        groups.forEach((group, sums) -> {
            CallFigures implied = new CallFigures();
            sums.bySite.values().forEach(sample -> implied.add(sample.implied));
            boolean hasRest = sums.withoutSite.calls() > 0;
            sums.bySite.forEach((site, sample) -> {
                CallFigures figures = new CallFigures();
                figures.add(sample.seen);
                boolean takesShare = hasRest && sample.implied.calls() > 0;
                if (takesShare) {
                    figures.addShare(sums.withoutSite, sample.implied, implied);
                }
                rows.add(new Row(site, group.kind, figures, takesShare));
            });
            if (hasRest && implied.calls() == 0) {
                CallSite site = group.equals(OTHERS) ? CallSite.OTHERS : CallSite.NOT_RECORDED;
                rows.add(new Row(site, group.kind, sums.withoutSite, false));
            }
        });
        rows.sort(Comparator.comparingDouble(row -> -row.figures.time()));
        return rows;
    }
}
