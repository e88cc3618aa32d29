package org.oshmem.transfer.ibgda;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.itests.support.Needs;
import org.oshmem.runtime.mca.DeviceHeaders;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spml.cuda.HostThreads;

class WqeTest {
    @Test
    void entriesMatchThoseOfRdmaCoreAndLayoutsThoseOfJava(@TempDir Path folder) throws Exception {
        Needs.verbs();
        Map<String, String> files = new DeviceHeaders(Registry.load()).files();
        files.put(
                "transfer_layout.h",
                HostThreads.assertions(
                        "sizeof(IbgdaState)",
                        Ibgda.STATE_BYTES,
                        "sizeof(SendQueue)",
                        Ibgda.QUEUE_BYTES,
                        "sizeof(IbgdaPeer)",
                        Ibgda.PEER_BYTES,
                        "sizeof(IbgdaCounts)",
                        Ibgda.COUNTS_BYTES,
                        "IbgdaPeer::LOCKS",
                        Ibgda.LOCKS,
                        "Lender::BUFFERS",
                        Ibgda.BUFFERS,
                        "IbgdaState::BUFFER_BYTES",
                        Ibgda.BUFFER_BYTES));
        HostThreads.assertMatchesTheModel("wqes_on_host.cpp", files, folder);
    }
}
