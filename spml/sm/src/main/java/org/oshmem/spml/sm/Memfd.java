package org.oshmem.spml.sm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.LastErrorException;
import java.lang.foreign.MemorySegment;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.spi.Backing;

/**
 * Memory with no name in any file system, so that nothing is left when its processes die. Peers open it through
 * {@code /proc}, which lets only the same user in.
 */
final class Memfd implements Backing {
    /**
     * Pages are committed in steps, because a signal rolls back a whole fallocate and a large one might never finish.
     */
    private static final long COMMIT_STEP = 8 << 20;

    /**
     * Page tables are filled in advance only for regions this large. Smaller ones are mostly reserved for teams that
     * may never be created.
     */
    private static final long MIN_POPULATED_BYTES = 8 << 20;

    /**
     * Peers' regions are not populated if they exceed this in total, since page tables for memory that a PE may never
     * touch would cost more than the faults.
     */
    private static final long MAX_POPULATED_BYTES = 1 << 30;

    private static final long PAGE = 4096;
    private static final int OWNER_ONLY = 0600;

    private final int fd;
    private final Mapping mapping;

    /**
     * Where the region starts in the file. A mapping is only page-aligned, so a stricter alignment skips some pages.
     */
    private final long start;

    private Memfd(int fd, long bytes, long alignment) {
        this.fd = fd;
        Mapping whole = Mapping.of(path(), 0, bytes + slack(alignment));
        if (bytes >= MIN_POPULATED_BYTES) {
            // Much cheaper than one fault per page. Old kernels reject this advice, which does no harm.
            var _ = Libc.madvise(whole.segment().address(), whole.segment().byteSize(), Libc.MADV_POPULATE_WRITE);
        }
        this.start = -whole.segment().address() & (alignment - 1);
        this.mapping = new Mapping(whole.arena(), whole.segment().asSlice(start, bytes));
    }

    private static long slack(long alignment) {
        return Math.max(0, alignment - PAGE);
    }

    /** Maps the memory that a peer's {@link #handle} names. */
    static Mapping open(byte[] handle, long bytes, int nPes) {
        String[] parts = new String(handle, UTF_8).split(" ", 2);
        Mapping mapping = Mapping.of(parts[1], Long.parseLong(parts[0]), bytes);
        if (bytes >= MIN_POPULATED_BYTES && bytes <= MAX_POPULATED_BYTES / nPes) {
            var _ = Libc.madvise(mapping.segment().address(), bytes, Libc.MADV_POPULATE_READ);
        }
        return mapping;
    }

    byte[] handle() {
        return (start + " " + path()).getBytes(UTF_8);
    }

    static Memfd create(long bytes, long alignment) {
        int fd = -1;
        try {
            fd = Libc.memfd_create("oshmem", Libc.MFD_CLOEXEC);
            Libc.fchmod(fd, OWNER_ONLY);
            commit(fd, bytes + slack(alignment));
            return new Memfd(fd, bytes, alignment);
        } catch (LastErrorException | ShmemException e) {
            if (fd >= 0) {
                Libc.close(fd);
            }
            throw new ShmemException("cannot make " + bytes + " bytes of shared memory: " + e.getMessage(), e);
        }
    }

    /** Allocates the pages now. If that were left to first touch, running out of memory would raise SIGBUS. */
    private static void commit(int fd, long bytes) {
        for (long done = 0; done < bytes; ) {
            try {
                Libc.fallocate(fd, 0, done, Math.min(COMMIT_STEP, bytes - done));
                done += COMMIT_STEP;
            } catch (LastErrorException e) {
                if (e.getErrorCode() != Libc.EINTR) {
                    throw e;
                }
            }
        }
    }

    /** Where another process of this user can open it. */
    private String path() {
        return "/proc/" + ProcessHandle.current().pid() + "/fd/" + fd;
    }

    @Override
    public MemorySpace space() {
        return MemorySpace.HOST;
    }

    @Override
    public long size() {
        return segment().byteSize();
    }

    @Override
    public long address() {
        return segment().address();
    }

    @Override
    public MemorySegment segment() {
        return mapping.segment();
    }

    @Override
    public void close() {
        Libc.close(fd);
        mapping.close();
    }
}
