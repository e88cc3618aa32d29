package org.oshmem.tools.report;

import java.util.Comparator;

/** A table with a row for each kind of call and algorithm, sorted by total time. */
final class CallsTable {
    private CallsTable() {}

    static Html of(JobTotals totals) {
        if (totals.kinds.isEmpty()) {
            return new Html().add("<p class='empty'>No call was counted.</p>");
        }
        double allNanos = totals.sum(sums -> sums.nanos);
        Html html = new Html()
                .add(
                        "<table class='calls'><thead><tr><th>call<th>algorithm<th>memory<th>calls<th>bytes<th>time<th>share<th>a call<th>longest on<tbody>");
        totals.kinds.entrySet().stream()
                .sorted(Comparator.comparingDouble(entry -> -entry.getValue().nanos))
                .forEach(entry -> {
                    JobTotals.Kind kind = entry.getKey();
                    JobTotals.Sums sums = entry.getValue();
                    html.add(
                            "<tr><td><i class='{}'></i>{}<td>{}<td>{}",
                            Activity.of(kind.call(), !kind.algorithm().isEmpty())
                                    .cssClass(),
                            kind.call(),
                            kind.algorithm(),
                            kind.space());
                    html.add(
                            "<td>{}<td>{}<td>{}",
                            Units.count(sums.calls),
                            Units.bytes(sums.bytes),
                            Units.time(sums.nanos / 1e3));
                    html.add(
                            "<td>{}<td>{}<td>PE {}",
                            Units.percent(sums.nanos, allNanos),
                            Units.time(sums.nanos / 1e3 / Math.max(1, sums.calls)),
                            sums.longestPe);
                });
        return html.add("</table>");
    }
}
