package org.oshmem.tools.report;

import java.util.List;

/** A table with a row for each call site, kind of call and size. The rows that took least time are folded away. */
final class SitesTable {
    private static final int OPEN_ROWS = 15;
    private static final int MAX_ROWS = 500;

    private SitesTable() {}

    static Html of(List<SiteTotals.Row> rows) {
        Html html = new Html();
        if (rows.isEmpty()) {
            return html.add("<p class='empty'>No call was recorded.</p>");
        }
        double all = timeOf(rows);
        int open = Math.min(rows.size(), OPEN_ROWS);
        int shown = Math.min(rows.size(), MAX_ROWS);
        table(html, rows.subList(0, open), all);
        if (shown > open) {
            List<SiteTotals.Row> folded = rows.subList(open, shown);
            html.add("<details><summary>{} more, with {}</summary>", folded.size(), Units.time(timeOf(folded)));
            table(html, folded, all);
            html.add("</details>");
        }
        if (rows.size() > shown) {
            html.add(
                    "<p class='hint'>The remaining {} took {} together.</p>",
                    Units.count(rows.size() - shown),
                    Units.time(timeOf(rows.subList(shown, rows.size()))));
        }
        if (rows.stream().anyMatch(SiteTotals.Row::isEstimate)) {
            html.add(
                    "<p class='hint'>≈ The site was looked up for a sample of these short calls, and the rest are shared out to match it.</p>");
        }
        if (rows.stream().map(SiteTotals.Row::figures).anyMatch(SitesTable::isPartlySplit)) {
            html.add(
                    "<p class='hint'>* Waiting and own time leave out the calls that could not be matched on all members.</p>");
        }
        return html;
    }

    private static double timeOf(List<SiteTotals.Row> rows) {
        return rows.stream().mapToDouble(row -> row.figures().time()).sum();
    }

    private static boolean isPartlySplit(CallFigures figures) {
        return figures.splitCalls() > 0 && figures.splitCalls() < figures.calls();
    }

    private static void table(Html html, List<SiteTotals.Row> rows, double all) {
        html.add(
                "<table class='calls'><thead><tr><th>site<th>call<th>algorithm<th>size<th>calls<th>time<th>share<th>waiting<th>own<th>own, a call<tbody>");
        rows.forEach(row -> row(html, row, all));
        html.add("</table>");
    }

    private static void row(Html html, SiteTotals.Row row, double all) {
        JobTotals.Kind kind = row.kind();
        CallFigures figures = row.figures();
        html.add(
                "\n<tr><td><bdi>{}</bdi> <bdi class='quiet'>{}</bdi><td><i class='{}'></i>{}{}<td>{}",
                row.site().place(),
                row.site().method(),
                Activity.of(kind.call(), !kind.algorithm().isEmpty()).cssClass(),
                kind.call(),
                kind.space().isEmpty() || kind.space().equals("host") ? "" : " (" + kind.space() + ")",
                kind.algorithm());
        String about = row.isEstimate() ? "≈ " : "";
        html.add(
                "<td>{}<td>{}{}<td>{}{}<td>{}",
                sizes(figures),
                about,
                Units.count(figures.calls()),
                about,
                Units.time(figures.time()),
                Units.percent(figures.time(), all));
        if (figures.splitCalls() == 0) {
            html.add("<td>–<td>–<td>–");
            return;
        }
        String partly = isPartlySplit(figures) ? "*" : "";
        html.add(
                "<td>{}{}<td>{}{}<td>{}",
                Units.time(figures.waited()),
                partly,
                Units.time(figures.own()),
                partly,
                Units.time(figures.own() / figures.splitCalls()));
    }

    private static String sizes(CallFigures figures) {
        String min = Units.bytes(figures.minBytes);
        String max = Units.bytes(figures.maxBytes);
        return min.equals(max) ? max : min + " to " + max;
    }
}
