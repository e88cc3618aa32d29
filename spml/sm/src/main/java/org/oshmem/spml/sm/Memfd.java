package org.oshmem.spml.sm;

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
    /** A signal undoes a whole fallocate, so a large one could fail for ever. */
    private static final long COMMIT_STEP = 8 << 20;

    private static final int OWNER_ONLY = 0600;

    private final int fd;
    private final Mapping mapping;

    private Memfd(int fd, long bytes) {
        this.fd = fd;
        this.mapping = Mapping.of(path(), bytes);
    }

    static Memfd create(long bytes) {
        int fd = -1;
        try {
            fd = Libc.memfd_create("oshmem", Libc.MFD_CLOEXEC);
            Libc.fchmod(fd, OWNER_ONLY);
            commit(fd, bytes);
            return new Memfd(fd, bytes);
        } catch (LastErrorException | ShmemException e) {
            if (fd >= 0) {
                Libc.close(fd);
            }
            throw new ShmemException("cannot make " + bytes + " bytes of shared memory: " + e.getMessage(), e);
        }
    }

    /** Takes the pages now. Left until first touch, a shortage would be a bus error. */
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
    String path() {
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
