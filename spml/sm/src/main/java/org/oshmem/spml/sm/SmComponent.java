package org.oshmem.spml.sm;

import java.util.List;
import java.util.ServiceLoader;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Level;
import org.oshmem.mca.McaException;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Job;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;

/** Offers shared memory for the PEs of this host. */
public final class SmComponent implements SpmlComponent {
    private static final Param<Integer> PRIORITY = Param.priority(80);
    private static final Param<Boolean> HUGE_PAGES = Param.bool("huge_pages", true)
            .level(Level.USER_DETAIL)
            .help("Whether to ask Linux for huge pages for large arrays. They are quicker to allocate and to reach.");

    /** For {@link ServiceLoader}. */
    public SmComponent() {}

    @Override
    public String name() {
        return "sm";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, HUGE_PAGES);
    }

    @Override
    public Offer<Transport> query(Job job, MemorySpace space, Settings settings) {
        if (space != MemorySpace.HOST) {
            return Offer.decline("it serves host memory only");
        }
        boolean acrossProcesses = !job.isOneJvm() && job.nPes() > 1;
        String missing = acrossProcesses ? Libc.whyUnavailable() : null;
        if (missing != null) {
            return Offer.decline(missing + "; PEs as threads need no such thing");
        }
        return Offer.of(settings.get(PRIORITY), () -> new SmTransport(job, acrossProcesses, allowsHugePages(settings)));
    }

    private static boolean allowsHugePages(Settings settings) {
        try {
            return settings.get(HUGE_PAGES);
        } catch (McaException _) {
            return HUGE_PAGES.defaultValue(); // a component that wraps this one passes its own settings
        }
    }
}
