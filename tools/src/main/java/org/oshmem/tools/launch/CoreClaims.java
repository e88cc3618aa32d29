package org.oshmem.tools.launch;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.tools.launch.Topology.Core;

/**
 * Keeps the bound jobs of a host off each other's cores. A launcher claims a core by an advisory lock on one byte of a
 * file that all share. Locking is atomic, so jobs may start together, and the kernel ends a claim when its launcher
 * dies. If the file cannot be locked, each job takes the host to be its own.
 */
final class CoreClaims implements AutoCloseable {
    /** Every user may lock it, nothing else has a reason to, and nobody needs to make or delete it. */
    static final Path SHARED_FILE = Path.of("/dev/full");

    /** More than a host has CPUs. A core's second claim lies this far behind its first, and so on. */
    private static final long ROUND_BYTES = 1 << 16;

    /** Ends the search if some other program has locked the whole file. */
    private static final int MAX_ROUNDS = JobPlan.MAX_PES;

    private final @Nullable FileChannel file;

    /** A channel would forget a lock that had become garbage. */
    private final List<FileLock> locks = new ArrayList<>();

    CoreClaims(Path shared) {
        this.file = open(shared);
    }

    private static @Nullable FileChannel open(Path shared) {
        try {
            return FileChannel.open(shared, StandardOpenOption.WRITE);
        } catch (IOException _) {
            return null;
        }
    }

    /**
     * Returns a core for each of {@code count} PEs: those with the fewest claims, and among those the first. It never
     * gives a core to two of them while it leaves another out, since PEs of one job wait for each other.
     */
    List<Core> take(List<Core> cores, int count) {
        List<Core> taken = new ArrayList<>();
        List<Core> unused = new ArrayList<>();
        for (int round = 0; taken.size() < count; round++) {
            if (unused.isEmpty()) {
                unused.addAll(cores);
            }
            for (Core core : List.copyOf(unused)) {
                if (taken.size() < count && claim(core, round)) {
                    taken.add(core);
                    unused.remove(core);
                }
            }
        }
        return taken;
    }

    private boolean claim(Core core, int round) {
        if (file == null || round >= MAX_ROUNDS) {
            return true;
        }
        try {
            FileLock lock = file.tryLock(round * ROUND_BYTES + core.id(), 1, false);
            return lock != null && locks.add(lock);
        } catch (OverlappingFileLockException _) {
            return false; // another job of this JVM has it
        } catch (IOException _) {
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
