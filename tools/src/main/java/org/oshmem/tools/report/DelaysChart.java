package org.oshmem.tools.report;

import java.util.List;
import java.util.stream.DoubleStream;

/** The PEs that kept the others waiting longest. */
final class DelaysChart {
    private static final int MAX_ROWS = 8;

    private DelaysChart() {}

    static Html of(Delays delays) {
        List<Integer> ranking = delays.ranking();
        Html html = new Html();
        if (ranking.isEmpty()) {
            return html.add("<p class='empty'>No PE was seen to wait for another in a collective or at a lock.</p>");
        }
        int worst = ranking.getFirst();
        double all = DoubleStream.of(delays.caused).sum();
        html.add(
                "<p class='verdict'>The others waited most for <b>PE {}</b>: {} of all waiting.</p><table class='bars'>",
                worst,
                Units.percent(delays.caused[worst], all));
        for (int pe : ranking.subList(0, Math.min(MAX_ROWS, ranking.size()))) {
            html.add(
                    "<tr><th>PE {}<td><div class='bar'><i class='late' style='width:{}%'></i></div>",
                    pe, 100 * delays.caused[pe] / delays.caused[worst]);
            html.add(
                    "<td>{}<td class='quiet'>in {} {}",
                    Units.time(delays.caused[pe]),
                    Units.count((double) delays.times[pe]),
                    delays.times[pe] == 1 ? "call" : "calls");
        }
        html.add("</table>");
        if (ranking.size() > MAX_ROWS) {
            double rest = ranking.stream()
                    .skip(MAX_ROWS)
                    .mapToDouble(pe -> delays.caused[pe])
                    .sum();
            html.add(
                    "<p class='hint'>The remaining {} caused {} together.</p>",
                    ranking.size() - MAX_ROWS,
                    Units.time(rest));
        }
        if (delays.matched < delays.eligible) {
            html.add(
                    "<p class='hint'>From {} of {} records of collectives; the rest could not be matched on all members.</p>",
                    Units.count((double) delays.matched),
                    Units.count((double) delays.eligible));
        }
        return html;
    }
}
