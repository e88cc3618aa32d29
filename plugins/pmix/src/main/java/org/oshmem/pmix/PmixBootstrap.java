package org.oshmem.pmix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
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
 * once it is connected the runtime spreads failures itself, and PEs get an exception first. A PE that fails before
 * then <em>withdraws</em>: it sends its reason in place of its next all-gather's data.
 */
final class PmixBootstrap implements Bootstrap {
    // The first byte of what a PE sends.
    private static final byte DATA = 0;
    private static final byte WITHDRAWAL = 1;
    private final Pmix pmix;
    private final int size;
    private final BitSet localPeers;
    private boolean isConnected;
    private @Nullable CompletableFuture<List<byte[]>> gathering;
    private @Nullable JobFailedException failure;

    PmixBootstrap(Pmix pmix) {
        this.pmix = pmix;
        pmix.ending.starting();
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
            return unwrap(start(mine).get());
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
        gathering = pmix.startAllGather(wrap(DATA, mine), size);
        return gathering;
    }

    private static byte[] wrap(byte kind, byte[] bytes) {
        return ByteBuffer.allocate(1 + bytes.length).put(kind).put(bytes).array();
    }

    private synchronized List<byte[]> unwrap(List<byte[]> all) {
        List<byte[]> data = new ArrayList<>();
        for (byte[] theirs : all) {
            byte[] bytes = Arrays.copyOfRange(theirs, 1, theirs.length);
            if (theirs[0] == WITHDRAWAL) {
                // That PE aborts the job, having seen that this one did not withdraw.
                failure = new JobFailedException(data.size(), new String(bytes, UTF_8), null);
                throw failure;
            }
            data.add(bytes);
        }
        return data;
    }

    @Override
    public synchronized void connected() {
        isConnected = true;
        pmix.ending.started();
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
        pmix.ending.failed();
        if (failure != null) {
            return;
        }
        failure = new JobFailedException(culprit, reason, null);
        if (gathering != null && gathering.completeExceptionally(failure)) {
            pmix.ending.abortSoon(reason); // only the launcher can end a fence
        } else if (!isConnected) {
            pmix.ending.abortUnless(
                    pmix.startAllGather(wrap(WITHDRAWAL, reason.getBytes(UTF_8)), size)
                            .thenApply(all -> all.stream().allMatch(theirs -> theirs[0] == WITHDRAWAL)),
                    reason);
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
