package org.oshmem.tools.report;

import java.util.EnumSet;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How many calls moved each size of data, by powers of two. */
final class SizesChart {
    private SizesChart() {}

    static Html of(JobTotals totals) {
        double[] calls = IntStream.range(0, Long.SIZE)
                .mapToDouble(power -> Stream.of(totals.sizes)
                        .mapToDouble(sizes -> sizes[power])
                        .sum())
                .toArray();
        double most = DoubleStream.of(calls).max().orElseThrow();
        if (most == 0) {
            return new Html().add("<p class='empty'>No data moved.</p>");
        }
        Set<Activity> used = EnumSet.noneOf(Activity.class);
        Html html = new Html().add("<table class='bars'>");
        for (int power = 0; power < calls.length; power++) {
            if (calls[power] == 0) {
                continue;
            }
            html.add("<tr><th>≤ {}<td><div class='bar'>", Units.bytes(Math.pow(2, power)));
            for (Activity activity : Activity.values()) {
                double own = totals.sizes[activity.index()][power];
                if (own > 0) {
                    used.add(activity);
                    html.add(
                            "<i class='{}' style='width:{}%' title='{}: {}'></i>",
                            activity.cssClass(), 100 * own / most, activity.label, Units.count(own));
                }
            }
            html.add("</div><td>{}", Units.count(calls[power]));
        }
        return html.add("</table>").legend(used);
    }
}
