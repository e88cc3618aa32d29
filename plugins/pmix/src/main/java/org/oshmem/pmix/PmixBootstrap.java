package org.oshmem.pmix;

import java.util.BitSet;
import java.util.List;
import org.oshmem.JobFailedException;
import org.oshmem.spi.Bootstrap;
import org.slf4j.LoggerFactory;

/**
 * One job's use of the PMIx connection. PMIx can report a failure only by having the launcher kill every process, so
 * the runtime spreads failures itself, and PEs get an exception first.
 */
final class PmixBootstrap implements Bootstrap {
    private final Pmix pmix;
    private final int size;
    private final BitSet localPeers;
    private volatile boolean gathering;

    PmixBootstrap(Pmix pmix) {
        this.pmix = pmix;
        this.size = pmix.size();
        this.localPeers = pmix.localPeers();
    }

    @Override
    public int rank() {
        return pmix.rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public boolean sharesHost(int rank) {
        return localPeers.get(rank);
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
        gathering = true;
        try {
            return pmix.allGather(mine, size);
        } finally {
            gathering = false;
        }
    }

    @Override
    public boolean spreadsFailures() {
        return false;
    }

    @Override
    public void onFailure(FailureListener listener) {
        // PMIx reports no failures to this bootstrap.
    }

    @Override
    public void abort(int culprit, String reason) {
        // Normally the runtime tells the other PEs. PMIx_Abort would kill this process before it printed its exception.
        if (gathering) {
            // Only an abort can interrupt a PMIx_Fence. Log the reason too, since not every launcher shows it.
            LoggerFactory.getLogger("org.oshmem").error(reason);
            pmix.abort(1, reason);
        }
    }

    @Override
    public void exit(int status) {
        pmix.abort(status, String.valueOf(new JobFailedException(rank(), status).getMessage()));
    }

    @Override
    public void close() {
        // The connection stays open for later jobs in this JVM.
    }
}
