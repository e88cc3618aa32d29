package org.oshmem.tools.report;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Shows which calls each PE was in over time. Calls are summed into a fixed grid, so the chart's size does not depend
 * on their number.
 */
final class TimelineChart {
    static final int COLUMNS = 500;
    private static final int SHADES = 4;
    private static final int LEFT = 92;
    private static final int COLUMN_WIDTH = 2;
    private static final int WIDTH = LEFT + COLUMNS * COLUMN_WIDTH + 48;
    private static final Activity[] ACTIVITIES = Activity.values();

    private final PeGroups groups;
    private final List<PeTimeline> shown;
    private final double from;
    private final double step;
    private final int rowHeight;

    /** Microseconds, by group, column and activity. */
    private final double[][][] busy;

    private final Set<Activity> used = EnumSet.noneOf(Activity.class);

    TimelineChart(JobSummary job) {
        this.groups = job.totals.groups;
        this.shown = job.timelines;
        this.from =
                shown.stream().mapToDouble(pe -> pe.offset + pe.firstCall).min().orElse(Double.NaN);
        // If a timeline hit its size limit, end the axis at the last recorded call, or the calls would be squeezed into
        // a corner.
        boolean anyFull = shown.stream().anyMatch(pe -> pe.isFull);
        double to = shown.stream()
                .mapToDouble(pe -> pe.offset + (anyFull ? pe.lastCall : pe.end))
                .max()
                .orElse(Double.NaN);
        this.step = Math.max(to - from, 1) / COLUMNS;
        this.rowHeight = Math.clamp(384 / groups.count(), 6, 26);
        this.busy = new double[groups.count()][COLUMNS][ACTIVITIES.length];
    }

    /** Adds the file's current call to the grid. */
    void add(PeTimeline pe, TraceFile file) {
        double[][] row = busy[groups.of(pe.header.pe())];
        int activity =
                Activity.of(file.record.text("name"), file.args.has("team")).index();
        double start = column(pe.offset + file.record.micros("ts"));
        double end = Math.min(COLUMNS, start + file.record.micros("dur") / step);
        for (int column = (int) start; column < end; column++) {
            row[column][activity] += (Math.min(end, column + 1) - Math.max(start, column)) * step;
        }
    }

    private double column(double time) {
        return Math.clamp((time - from) / step, 0, COLUMNS);
    }

    private double x(double time) {
        return LEFT + column(time) * COLUMN_WIDTH;
    }

    Html draw() {
        if (!Double.isFinite(from)) {
            return new Html().add("<p class='empty'>No call was recorded.</p>");
        }
        int bottom = 14 + groups.count() * rowHeight;
        Html html = new Html().add("<svg viewBox='0 0 {} {}' role='img' aria-label='Timeline'>", WIDTH, bottom + 22);
        html.add("<text x='{}' y='9' text-anchor='end'>in calls</text>", WIDTH);
        Map<Integer, List<PeTimeline>> byGroup =
                shown.stream().collect(Collectors.groupingBy(pe -> groups.of(pe.header.pe())));
        for (int group = 0; group < groups.count(); group++) {
            drawRow(html, group, byGroup.getOrDefault(group, List.of()));
        }
        drawAxis(html, bottom);
        shown.stream()
                .filter(pe -> !Double.isNaN(pe.failedAt))
                .mapToDouble(pe -> x(pe.offset + pe.failedAt))
                .min()
                .ifPresent(x ->
                        html.add("<path class='failed' d='M{} 10V{}'><title>The job failed</title></path>", x, bottom));
        return html.add("</svg>").legend(used);
    }

    private void drawRow(Html html, int group, List<PeTimeline> pes) {
        int y = 14 + group * rowHeight;
        int height = rowHeight - (rowHeight > 10 ? 4 : 1);
        boolean isLabelled = group % Math.ceilDiv(12, rowHeight) == 0;
        if (isLabelled) {
            html.add(
                    "<text x='{}' y='{}' text-anchor='end'>{}</text>",
                    LEFT - 8,
                    y + height / 2 + 4,
                    groups.name(group));
        }
        if (pes.isEmpty()) {
            return;
        }
        double left = x(pes.stream().mapToDouble(pe -> pe.offset).min().orElseThrow());
        double right = x(pes.stream()
                .mapToDouble(pe -> pe.offset + pe.recordedEnd())
                .max()
                .orElseThrow());
        double alive = pes.stream()
                .mapToDouble(pe -> (column(pe.offset + pe.recordedEnd()) - column(pe.offset)) * step)
                .sum();
        String share = Units.percent(
                Stream.of(busy[group]).flatMapToDouble(DoubleStream::of).sum(), alive);
        html.add(
                "<g class='row'><title>{}, on {}: {} in calls</title>",
                groups.name(group),
                pes.getFirst().header.host(),
                share);
        html.add("<rect class='track' x='{}' y='{}' width='{}' height='{}'/>", left, y, right - left, height);
        runs(group, pes.size(), y + height / 2.0)
                .forEach((style, path) -> html.add(
                        "<path class='{} s{}' stroke-width='{}' d='{}'/>",
                        ACTIVITIES[style / SHADES].cssClass(),
                        style % SHADES,
                        height,
                        path));
        html.add("</g>");
        if (isLabelled) {
            html.add("<text x='{}' y='{}' text-anchor='end'>{}</text>", WIDTH, y + height / 2 + 4, share);
        }
    }

    /** One SVG path for each {@link #style}, with a stroke for each run of adjacent columns in that style. */
    private Map<Integer, Html> runs(int group, int pes, double y) {
        Map<Integer, Html> paths = new TreeMap<>();
        for (int start = 0, end = 0; start < COLUMNS; start = end) {
            int style = style(busy[group][start], pes);
            while (end < COLUMNS && style(busy[group][end], pes) == style) {
                end++;
            }
            if (style >= 0) {
                used.add(ACTIVITIES[style / SHADES]);
                paths.computeIfAbsent(style, _ -> new Html())
                        .add("M{} {}h{}", LEFT + start * COLUMN_WIDTH, y, (end - start) * COLUMN_WIDTH);
            }
        }
        return paths;
    }

    /**
     * Encodes a cell's colour (its longest activity) and shade (its share of time in calls), or returns -1 if it has no
     * calls.
     */
    private int style(double[] cell, int pes) {
        int longest = 0;
        double sum = 0;
        for (int activity = 0; activity < cell.length; activity++) {
            sum += cell[activity];
            longest = cell[activity] > cell[longest] ? activity : longest;
        }
        return sum == 0 ? -1 : longest * SHADES + (int) Math.min(SHADES - 1, sum / (step * pes) * SHADES);
    }

    private void drawAxis(Html html, int y) {
        double span = step * COLUMNS;
        double decade = Math.pow(10, Math.floor(Math.log10(span / 4)));
        double tick = decade * (span / decade > 20 ? 5 : span / decade > 10 ? 2 : 1);
        for (int i = 0; i * tick <= span; i++) {
            double x = LEFT + i * tick / step * COLUMN_WIDTH;
            html.add(
                    "<path class='axis' d='M{} {}v4'/><text x='{}' y='{}' text-anchor='middle'>{}</text>",
                    x,
                    y,
                    x,
                    y + 17,
                    i == 0 ? "0" : Units.time(i * tick));
        }
    }
}
