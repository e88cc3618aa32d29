package org.oshmem.runtime.mca;

import java.util.Objects;
import org.oshmem.MemorySpace;
import org.oshmem.Shmem;
import org.oshmem.mca.Settings;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.Log;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;

/** What PE 0 logs at start-up: warnings about settings, and what the specification's variables ask for. */
public final class StartupReport {
    private StartupReport() {}

    public static void log(Registry registry, Group world) {
        registry.warnings().forEach(Log::warn);
        Settings base = registry.base();
        if (base.get(BaseParams.VERSION)) {
            String release = Objects.requireNonNullElse(Shmem.class.getPackage().getImplementationVersion(), "");
            Log.info((Shmem.VENDOR + " " + release).strip() + ", OpenSHMEM " + Shmem.MAJOR_VERSION + "."
                    + Shmem.MINOR_VERSION);
        }
        if (base.get(BaseParams.INFO)) {
            for (Parameter parameter : registry.parameters()) {
                Log.info(parameter.name() + " = " + parameter.value() + " (" + parameter.source() + "): "
                        + parameter.declaration().help());
            }
        }
        if (base.get(BaseParams.DEBUG)) {
            Selection selection = new Selection(registry, registry.rules(), world, MemorySpace.HOST);
            for (Collective collective : Collective.in(MemorySpace.HOST)) {
                for (Selection.Row row : selection.rows(collective)) {
                    Log.info(collective + " from " + ByteSizes.format(row.minBytes()) + ": "
                            + row.inLine().getFirst());
                }
            }
        }
    }
}
