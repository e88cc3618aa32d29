package org.oshmem.pmix;

import java.util.BitSet;
import java.util.List;
import org.oshmem.JobFailedException;
import org.oshmem.spi.Bootstrap;
import org.slf4j.LoggerFactory;

/** One job's use of the connection. A launcher ends the job when a process fails, so failures travel as exceptions first. */
final class PmixBootstrap implements Bootstrap {
    private final Pmix pmix;
    private final int size;
    private final BitSet neighbours;
    private volatile boolean gathering;

    PmixBootstrap(Pmix pmix) {
        this.pmix = pmix;
        this.size = pmix.size();
        this.neighbours = pmix.neighbours();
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
        return neighbours.get(rank);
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
        // It hears of none.
    }

    @Override
    public void abort(int culprit, String reason) {
        // The runtime tells the others. PMIx_Abort would kill this process before it could print its exception.
        if (gathering) {
            // But nothing else ends a fence, and not every launcher shows the message.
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
        // The connection serves the next job too.
    }
}
