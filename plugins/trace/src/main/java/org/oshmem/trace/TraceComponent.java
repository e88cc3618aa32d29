package org.oshmem.trace;

import java.util.List;
import java.util.ServiceLoader;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Job;
import org.oshmem.spi.Monitor;
import org.oshmem.spi.MonitorComponent;

/** Offers to trace, if it is given a folder. Otherwise this is the only class of its module that is loaded. */
public final class TraceComponent implements MonitorComponent {
    private static final Param<String> DIR = Param.string("dir", "")
            .level(Level.USER_BASIC)
            .sameOnAllPes()
            .help(
                    "The folder to write a trace to, for oshmem report and Perfetto. It must hold no trace yet. If empty, nothing is traced.");
    private static final Param<Long> MAX_SIZE = Param.size("max_size", 256L << 20)
            .range(0, 64L << 30)
            .level(Level.USER_DETAIL)
            .help(
                    "Cap on the timelines of all PEs together. Each gets an equal share, of at least 16 KiB. Later calls count only in the totals.");

    /** For {@link ServiceLoader}. */
    public TraceComponent() {}

    @Override
    public String name() {
        return "trace";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(DIR, MAX_SIZE);
    }

    @Override
    public Offer<Monitor> query(Job job, Settings settings) {
        String folder = settings.get(DIR);
        if (folder.isEmpty()) {
            return Offer.decline("monitor_trace_dir is not set");
        }
        return Offer.of(0, () -> Recorder.start(job, folder, settings.get(MAX_SIZE) / job.nPes()));
    }
}
