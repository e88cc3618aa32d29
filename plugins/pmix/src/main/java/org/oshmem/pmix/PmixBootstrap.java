package org.oshmem.pmix;

import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.ShmemException;
import org.oshmem.spi.Bootstrap;

/**
 * One job's use of the PMIx connection. PMIx can report a failure only by having the launcher kill every process, so
 * once it is connected the runtime spreads failures itself, and PEs get an exception first.
 */
final class PmixBootstrap implements Bootstrap {
    private final Pmix pmix;
    private final int size;
    private final BitSet localPeers;
    private boolean isConnected;
    private @Nullable CompletableFuture<List<byte[]>> gathering;
    private @Nullable JobFailedException failure;

    PmixBootstrap(Pmix pmix) {
        this.pmix = pmix;
        pmix.ending.setOrderly(false);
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
        try {
            return start(mine).get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            String reason = "PE " + rank() + " was interrupted while it waited for the others in PMIx";
            abort(rank(), reason);
            throw new JobFailedException(rank(), reason, e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException known) {
                throw known;
            }
            throw new ShmemException("an all-gather through PMIx threw " + e.getCause(), e);
        }
    }

    private synchronized CompletableFuture<List<byte[]>> start(byte[] mine) {
        if (failure != null) {
            throw failure;
        }
        gathering = pmix.startAllGather(mine, size);
        return gathering;
    }

    @Override
    public synchronized void connected() {
        isConnected = true;
        pmix.ending.setOrderly(failure == null);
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
    public synchronized void abort(int culprit, String reason) {
        pmix.ending.setOrderly(false);
        if (failure == null) {
            failure = new JobFailedException(culprit, reason, null);
        }
        // Only the launcher can end a fence, or reach PEs to which this one is not yet connected.
        boolean hasLeftFence = gathering != null && gathering.completeExceptionally(failure);
        if (hasLeftFence || !isConnected) {
            pmix.ending.abortSoon(reason);
        }
    }

    @Override
    public void exit(int status) {
        pmix.ending.exit(status, String.valueOf(new JobFailedException(rank(), status).getMessage()));
    }

    @Override
    public void close() {
        // The connection stays open for later jobs in this JVM.
    }
}
