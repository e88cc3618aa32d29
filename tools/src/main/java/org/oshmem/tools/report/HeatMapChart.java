package org.oshmem.tools.report;

import java.util.stream.IntStream;

/** Bytes from each PE to each PE. */
final class HeatMapChart {
    private static final int MARGIN = 52;
    private static final int SIDE = 320;

    /** The lowest opacity of a cell, so that a little traffic does not look like none. */
    private static final double FAINTEST = 0.12;

    private HeatMapChart() {}

    static Html of(JobTotals totals) {
        PeGroups groups = totals.groups;
        int n = groups.count();
        double most = IntStream.range(0, n * n)
                .mapToDouble(i -> totals.traffic(i / n, i % n))
                .max()
                .orElseThrow();
        if (most == 0) {
            return new Html().add("<p class='empty'>No data moved.</p>");
        }
        double cell = (double) SIDE / n;
        Html html = new Html()
                .add(
                        "<svg viewBox='0 0 {} {}' role='img' aria-label='Traffic between PEs'>",
                        MARGIN + SIDE + 92,
                        SIDE + 40);
        html.add("<text x='{}' y='11' text-anchor='middle'>to PE</text>", MARGIN + SIDE / 2);
        html.add("<text transform='rotate(-90)' x='{}' y='11' text-anchor='middle'>from PE</text>", -36 - SIDE / 2);
        html.add("<g transform='translate({} 36)'><rect class='track' width='{}' height='{}'/>", MARGIN, SIDE, SIDE);
        for (int from = 0; from < n; from++) {
            if (from % Math.ceilDiv(n, groups.nPes() > 100 ? 8 : 16) == 0) {
                double middle = (from + 0.5) * cell;
                html.add("<text x='-6' y='{}' text-anchor='end'>{}</text>", middle + 4, groups.first(from));
                html.add("<text x='{}' y='-6' text-anchor='middle'>{}</text>", middle, groups.first(from));
            }
            for (int to = 0; to < n; to++) {
                if (totals.traffic(from, to) > 0) {
                    drawCell(html, totals, from, to, cell, most);
                }
            }
        }
        html.add(
                "<linearGradient id='scale' x2='0' y1='1'><stop stop-opacity='{}'/><stop offset='1'/></linearGradient>",
                FAINTEST);
        html.add("<rect x='{}' width='10' height='{}' fill='url(#scale)'/>", SIDE + 14, SIDE);
        html.add(
                "<text x='{}' y='9'>{}</text><text x='{}' y='{}'>0</text>",
                SIDE + 29,
                Units.bytes(most),
                SIDE + 29,
                SIDE);
        return html.add("</g></svg>");
    }

    private static void drawCell(Html html, JobTotals totals, int from, int to, double cell, double most) {
        double bytes = totals.traffic(from, to);
        double depth = FAINTEST + (1 - FAINTEST) * bytes / most;
        double side = cell > 12 ? cell - 1.5 : cell;
        html.add(
                "<rect class='cell' x='{}' y='{}' width='{}' height='{}' opacity='{}'>",
                to * cell,
                from * cell,
                side,
                side,
                depth);
        html.add(
                "<title>{} to {}: {} bytes, {} in collectives</title></rect>",
                totals.groups.name(from),
                totals.groups.name(to),
                Units.count(bytes),
                Units.percent(totals.collective[from][to], bytes));
        if (cell >= 52) {
            html.add(
                    "<text class='{}' x='{}' y='{}' text-anchor='middle'>{}</text>",
                    depth > 0.6 ? "on-deep" : "on-pale",
                    (to + 0.5) * cell,
                    (from + 0.5) * cell + 4,
                    Units.bytes(bytes));
        }
    }
}
