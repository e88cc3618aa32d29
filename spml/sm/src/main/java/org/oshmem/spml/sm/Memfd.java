package org.oshmem.spml.sm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.LastErrorException;
import java.lang.foreign.MemorySegment;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.spi.Backing;

/** This PE's part of a region, in a {@link MemoryFile} that its peers map too. */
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

    private final MemoryFile file;
    private final Mapping mapping;

    /**
     * Where the region starts in the file. A mapping is only page-aligned, so a stricter alignment skips some pages,
     * which take no memory.
     */
    private final long start;

    private Memfd(MemoryFile file, Mapping whole, long bytes, long alignment) {
        this.file = file;
        this.start = -whole.segment().address() & (alignment - 1);
        this.mapping = new Mapping(whole.arena(), whole.segment().asSlice(start, bytes));
    }

    static Memfd create(long bytes, long alignment) {
        long fileBytes = bytes + Math.max(0, alignment - PAGE);
        MemoryFile file = MemoryFile.create();
        Memfd memfd = null;
        try {
            Libc.ftruncate(file.fd(), fileBytes);
            memfd = new Memfd(file, Mapping.of(file, 0, fileBytes), bytes, alignment);
            memfd.commit();
            return memfd;
        } catch (LastErrorException | ShmemException e) {
            if (memfd != null) {
                memfd.close();
            }
            file.close();
            throw new ShmemException(
                    "cannot make " + bytes + " bytes of shared memory: "
                            + (e instanceof LastErrorException error ? Libc.explain(error) : e.getMessage()),
                    e);
        }
    }

    /** Allocates the pages now. If that were left to first touch, running out of memory would raise SIGBUS. */
    private void commit() {
        for (long done = 0; done < size(); ) {
            try {
                Libc.fallocate(file.fd(), 0, start + done, Math.min(COMMIT_STEP, size() - done));
                done += COMMIT_STEP;
            } catch (LastErrorException e) {
                if (e.getErrorCode() != Libc.EINTR) {
                    throw e;
                }
            }
        }
        if (size() >= MIN_POPULATED_BYTES) {
            // Much cheaper than one fault per page. Old kernels reject this advice, which does no harm.
            var _ = Libc.madvise(address(), size(), Libc.MADV_POPULATE_WRITE);
        }
    }

    /** Maps the memory that a peer's {@link #handle} names. */
    static Mapping open(byte[] handle, long bytes, int nPes) {
        String[] parts = new String(handle, UTF_8).split(" ", 2);
        try (MemoryFile theirs = MemoryFile.open(parts[1])) {
            Mapping mapping = Mapping.of(theirs, Long.parseLong(parts[0]), bytes);
            if (bytes >= MIN_POPULATED_BYTES && bytes <= MAX_POPULATED_BYTES / nPes) {
                var _ = Libc.madvise(mapping.segment().address(), bytes, Libc.MADV_POPULATE_READ);
            }
            return mapping;
        }
    }

    byte[] handle() {
        return (start + " " + file.handle()).getBytes(UTF_8);
    }

    /** Gives back the descriptor, after which the {@link #handle} names nothing. The mappings keep the memory alive. */
    void closeFile() {
        file.close();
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
        file.close();
        mapping.close();
    }
}
