package org.oshmem.runtime.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.ShmemBuilder;
import org.oshmem.ShmemException;
import org.oshmem.runtime.mca.Spelling;
import org.oshmem.spi.Bootstrap;

/**
 * The bootstrap of a PE that {@link ShmemBuilder} makes. Its only way to reach the other PEs is the all-gather function
 * that the program supplies.
 */
public final class EmbeddedBootstrap implements Bootstrap {
    private final int rank;
    private final int size;
    private final ShmemBuilder.AllGather gather;
    private final BitSet pesOnThisHost = new BitSet();
    private @Nullable Thread gatheringThread;
    private @Nullable JobFailedException aborted;

    public EmbeddedBootstrap(int rank, int size, ShmemBuilder.AllGather gather) {
        this.rank = rank;
        this.size = size;
        this.gather = gather;
        String host = hostIdentity();
        List<byte[]> all = allGather((rank + " " + size + "\n" + host).getBytes(UTF_8));
        for (int pe = 0; pe < size; pe++) {
            String[] lines = new String(all.get(pe), UTF_8).split("\n", 2);
            if (lines.length < 2 || !lines[0].equals(pe + " " + size)) {
                throw new ShmemException("init: place " + pe + " of the all-gather should hold PE " + pe + " of " + size
                        + ", but its rank and size are " + Spelling.quote(lines[0]));
            }
            pesOnThisHost.set(pe, lines[1].equals(host));
        }
    }

    /**
     * Returns a text that is equal for processes which can map each other's memory: those with the same running kernel,
     * host name, PID namespace and user. If it cannot be read, the PE counts as alone on its host.
     */
    private static String hostIdentity() {
        try {
            return String.join(
                    " ",
                    Files.readString(Path.of("/proc/sys/kernel/random/boot_id")),
                    Files.readString(Path.of("/proc/sys/kernel/hostname")),
                    Files.readSymbolicLink(Path.of("/proc/self/ns/pid")).toString(),
                    String.valueOf(Files.getAttribute(Path.of("/proc/self"), "unix:uid")));
        } catch (IOException | UnsupportedOperationException _) {
            return UUID.randomUUID().toString();
        }
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public boolean sharesHost(int other) {
        return pesOnThisHost.get(other);
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
        List<byte[]> all;
        setGatheringThread(Thread.currentThread());
        try {
            all = List.copyOf(gather.allGather(mine.clone()));
        } catch (Exception e) {
            JobFailedException abortReason = setGatheringThread(null);
            if (abortReason != null) {
                throw abortReason;
            }
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new JobFailedException(rank, "the all-gather of PE " + rank + " threw " + e, e);
        }
        JobFailedException abortReason = setGatheringThread(null);
        if (abortReason != null) {
            throw abortReason;
        }
        if (all.size() != size) {
            throw new ShmemException(
                    "the all-gather of PE " + rank + " gave " + all.size() + " entries for " + size + " PEs");
        }
        return all;
    }

    /**
     * Records the thread that is in the program's all-gather, or null. If {@link #abort} has interrupted that call,
     * this clears the interrupt and returns the exception to throw; otherwise it returns null.
     */
    private synchronized @Nullable JobFailedException setGatheringThread(@Nullable Thread thread) {
        gatheringThread = thread;
        if (aborted != null) {
            boolean _ = Thread.interrupted();
        }
        return aborted;
    }

    @Override
    public boolean spreadsFailures() {
        return false;
    }

    @Override
    public void onFailure(FailureListener listener) {
        // This bootstrap never learns of a peer's failure; the runtime spreads those itself.
    }

    @Override
    public synchronized void abort(int culprit, String reason) {
        // The runtime tells the other PEs. All that is left is to end the program's all-gather, if one is running, and
        // only an interrupt can do that.
        if (gatheringThread != null && aborted == null) {
            aborted = new JobFailedException(culprit, reason, null);
            gatheringThread.interrupt();
        }
    }

    @Override
    public void close() {
        // There is nothing to release.
    }
}
