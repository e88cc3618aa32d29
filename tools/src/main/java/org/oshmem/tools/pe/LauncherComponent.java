package org.oshmem.tools.pe;

import java.util.ServiceLoader;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.BootstrapComponent;

/** Joins the job of {@code oshmem run}. */
public final class LauncherComponent implements BootstrapComponent {
    private static final int PRIORITY = 100;

    /** For {@link ServiceLoader}. */
    public LauncherComponent() {}

    @Override
    public String name() {
        return "launcher";
    }

    @Override
    public Offer<Bootstrap> query(Settings settings) {
        LauncherLink link = LauncherLink.ofThisProcess();
        return link == null ? Offer.decline("oshmem run did not start this process") : Offer.of(PRIORITY, () -> link);
    }
}
