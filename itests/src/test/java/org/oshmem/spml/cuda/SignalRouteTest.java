package org.oshmem.spml.cuda;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.spml.cuda.compile.KernelSource;

/** Runs the routing of signals on host threads. No GPU is needed. */
class SignalRouteTest {
    @Test
    void onlySettingAMappedSignalAvoidsTheTransfer(@TempDir Path folder) throws Exception {
        HostThreads.assertMatchesTheModel("signals_on_host.cpp", KernelSource.HEADERS, folder);
    }
}
