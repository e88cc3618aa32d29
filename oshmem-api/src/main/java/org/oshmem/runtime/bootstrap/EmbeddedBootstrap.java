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

/** The wire-up of a PE that {@link ShmemBuilder} makes. It has only the caller's all-gather. */
public final class EmbeddedBootstrap implements Bootstrap {
    private final int rank;
    private final int size;
    private final ShmemBuilder.AllGather gather;
    private final BitSet neighbours = new BitSet();
    private @Nullable Thread gathering;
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
            neighbours.set(pe, lines[1].equals(host));
        }
    }

    /** Equal for processes that can map each other's memory, which takes the same user and view of processes. */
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
        return neighbours.get(other);
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
        List<byte[]> all;
        setGathering(Thread.currentThread());
        try {
            all = List.copyOf(gather.allGather(mine.clone()));
        } catch (Exception e) {
            JobFailedException timedOut = setGathering(null);
            if (timedOut != null) {
                throw timedOut;
            }
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new JobFailedException(rank, "the all-gather of PE " + rank + " threw " + e, e);
        }
        JobFailedException timedOut = setGathering(null);
        if (timedOut != null) {
            throw timedOut;
        }
        if (all.size() != size) {
            throw new ShmemException(
                    "the all-gather of PE " + rank + " gave " + all.size() + " entries for " + size + " PEs");
        }
        return all;
    }

    /** Returns why {@link #abort} has interrupted the gather, if it has, and takes that interrupt back. */
    private synchronized @Nullable JobFailedException setGathering(@Nullable Thread thread) {
        gathering = thread;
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
        // It hears of none.
    }

    @Override
    public synchronized void abort(int culprit, String reason) {
        // The runtime tells the others. Nothing but an interrupt can end the caller's own all-gather.
        if (gathering != null && aborted == null) {
            aborted = new JobFailedException(culprit, reason, null);
            gathering.interrupt();
        }
    }

    @Override
    public void close() {
        // It holds nothing.
    }
}
