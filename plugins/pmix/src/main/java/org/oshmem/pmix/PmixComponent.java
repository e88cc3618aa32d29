package org.oshmem.pmix;

import com.sun.jna.NativeLibrary;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.oshmem.ShmemException;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.BootstrapComponent;

/** Offers to join the job of a launcher that speaks PMIx. */
public final class PmixComponent implements BootstrapComponent {
    private static final Param<Integer> PRIORITY = Param.priority(50);
    private static final Param<String> LIBRARY = Param.string("library", "")
            .level(Level.USER_DETAIL)
            .help("The file of libpmix. If empty, it is sought in CONDA_PREFIX and the loader's path.");

    /** For {@link ServiceLoader}. */
    public PmixComponent() {}

    @Override
    public String name() {
        return "pmix";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, LIBRARY);
    }

    @Override
    public Map<String, Supplier<String>> probes(Settings settings) {
        return Map.of(
                "PMIx",
                () -> Pmix.load(settings.get(LIBRARY))
                        .getFunction("PMIx_Get_version")
                        .invokeString(new Object[0], false));
    }

    @Override
    public Offer<Bootstrap> query(Settings settings) {
        if (System.getenv("PMIX_NAMESPACE") == null || System.getenv("PMIX_RANK") == null) {
            return Offer.decline("no launcher with PMIx started this process");
        }
        try {
            NativeLibrary library = Pmix.load(settings.get(LIBRARY));
            return Offer.of(settings.get(PRIORITY), () -> new PmixBootstrap(Pmix.connect(library)));
        } catch (ShmemException e) {
            return Offer.decline(String.valueOf(e.getMessage()));
        }
    }
}
