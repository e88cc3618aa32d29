package org.oshmem.tools.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Builds the page. It has no scripts and loads no other files, and its content security policy forbids both. */
public final class ReportPage {
    private static final int MAX_HOSTS = 3;

    private final JobSummary job;
    private final Html html = new Html();

    private ReportPage(JobSummary job) {
        this.job = job;
    }

    public static String of(JobSummary job) throws IOException {
        return new ReportPage(job).write();
    }

    private String write() throws IOException {
        String program = job.timelines.stream()
                .map(pe -> pe.header.program())
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse("OSHMEM job");
        html.add("""
                <!DOCTYPE html>
                <html lang='en'><meta charset='utf-8'><meta name='viewport' content='width=device-width'>
                <meta http-equiv='Content-Security-Policy' content="default-src 'none'; style-src 'unsafe-inline'">
                <title>{} · {}</title><style>
                """, program, job.folder.name());
        try (InputStream style = requireNonNull(ReportPage.class.getResourceAsStream("report.css"))) {
            html.add(new String(style.readAllBytes(), UTF_8));
        }
        html.add(
                "</style><main><header><div><h1>{}</h1><p id='origin'>Trace <bdi>{}</bdi>{}</p></div>",
                program,
                job.folder.name(),
                hosts());
        figures();
        html.add("</header>\n");
        troubles();
        TimelineChart timeline = new TimelineChart(job);
        Delays delays = new Delays(job.folder.nPes(), job.matchedCalls);
        SiteTotals sites = new SiteTotals();
        job.readAgain((pe, file) -> {
            if (file.isCall()) {
                timeline.add(pe, file);
                sites.addCall(pe, file, delays.add(pe, file));
            } else if (file.record.text("name").equals("call_site")) {
                sites.define(pe, file.args);
            }
        });
        PeGroups groups = job.totals.groups;
        String grouped = groups.size() > 1 ? " PEs are summed in groups of " + groups.size() + "." : "";
        section(
                "timeline",
                "Timeline",
                "Grey is the program's own work. The deeper a colour, the more of that moment was spent in calls."
                        + grouped + clocks(),
                timeline.draw());
        section(
                "sites",
                "Where the time goes",
                "By call site and size, summed over all PEs. A collective is waiting until the last member comes; the rest is its algorithm's own time."
                        + (job.clocks.hosts() > 1 ? " Between hosts, that split is an estimate." : ""),
                SitesTable.of(sites.rows()));
        html.add("<div class='columns'>");
        section(
                "traffic",
                "Traffic",
                "Bytes from each PE's memory to each other's. A collective counts what it asks for, whatever its algorithm sends."
                        + grouped,
                HeatMapChart.of(job.totals));
        html.add("<div>");
        section(
                "waits",
                "Who was waited for",
                "Time that other PEs spent in collectives and at locks until this one came.",
                DelaysChart.of(delays));
        section(
                "sizes",
                "Message sizes",
                "Calls by size. For a collective it is the size that chooses the algorithm.",
                SizesChart.of(job.totals));
        html.add("</div></div>");
        section("calls", "Calls", "Summed over all PEs.", CallsTable.of(job.totals));
        return html.add(
                        "<footer>To zoom in, make one file of the job with <code>oshmem report DIR --perfetto job.json</code> and open it in Perfetto.</footer></main></html>\n")
                .toString();
    }

    private Html hosts() {
        List<String> hosts = job.timelines.stream()
                .map(pe -> pe.header.host())
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        Html list = new Html();
        for (int i = 0; i < Math.min(MAX_HOSTS, hosts.size()); i++) {
            list.add("{}<bdi>{}</bdi>", i == 0 ? ", on " : ", ", hosts.get(i));
        }
        return hosts.size() > MAX_HOSTS ? list.add(" and {} more", hosts.size() - MAX_HOSTS) : list;
    }

    private void figures() {
        html.add("<dl>");
        figure("PEs", Units.count(job.folder.nPes()));
        figure("hosts", Units.count(job.clocks.hosts()));
        figure("run time", Units.time(job.duration()));
        figure("calls", Units.count(job.totals.sum(sums -> sums.calls)));
        figure("traffic", Units.bytes(job.totals.allTraffic()));
        html.add("</dl>");
    }

    private void figure(String name, String value) {
        html.add("<div><dt>{}<dd>{}</div>", name, value);
    }

    private void troubles() {
        JobSummary.Failure failure = job.failure;
        if (failure != null) {
            html.add(
                    "<section id='failure'><h2>The job was ended {}</h2><pre>{}</pre></section>\n",
                    failure.culprit() < 0 ? "from outside" : "by PE " + failure.culprit(),
                    failure.reason());
        }
        List<String> caveats = job.caveats();
        if (!caveats.isEmpty()) {
            html.add("<section id='caveats'><h2>This trace is incomplete</h2>");
            caveats.forEach(caveat -> html.add("<p>{}</p>", caveat));
            html.add("</section>\n");
        }
    }

    private String clocks() {
        Clocks clocks = job.clocks;
        if (clocks.setByWallClock > 0) {
            return " Some hosts shared no collective with the rest, so they are placed by their wall clocks.";
        }
        return clocks.hosts() > 1
                ? " Hosts are lined up at a collective, to within " + Units.time(clocks.worstError)
                        + " there; their clocks may drift from it."
                : "";
    }

    private void section(String id, String title, String hint, Html body) {
        html.add("<section id='{}'><h2>{}</h2><p class='hint'>{}</p>{}</section>\n", id, title, hint, body);
    }
}
