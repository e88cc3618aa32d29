package org.oshmem.spml.sm;

import com.sun.jna.LastErrorException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.spi.Backing;

/**
 * Mapped memory. After it is closed, an access from any thread throws instead of crashing the JVM.
 *
 * <p>The memory is mapped by {@code mmap}, because {@code FileChannel.map} cannot align a mapping.
 */
record Mapping(Arena arena, MemorySegment segment) implements Backing {
    private static final int NO_FILE = -1;

    /** Maps the start of a file. The descriptor may be closed afterwards. */
    static Mapping ofFile(int fd, long bytes, long alignment) throws LastErrorException {
        Module module = Mapping.class.getModule();
        return module.isNamed() && !module.isNativeAccessEnabled()
                ? overJdkMapping(fd, bytes, alignment)
                : map(Libc.MAP_SHARED, fd, bytes, alignment);
    }

    /**
     * Without native access, only the JDK can make a segment. So it maps an empty file that is large enough to hold an
     * aligned range, and the real one is mapped over that range.
     */
    static Mapping overJdkMapping(int fd, long bytes, long alignment) throws LastErrorException {
        Arena arena = Arena.ofShared();
        boolean interrupted = Thread.interrupted(); // a pending interrupt would close the channel
        try (MemoryFile empty = MemoryFile.create();
                FileChannel file =
                        FileChannel.open(Path.of(empty.path()), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            long slack = Math.max(0, alignment - Libc.getpagesize());
            MemorySegment whole = file.map(FileChannel.MapMode.READ_WRITE, 0, bytes + slack, arena);
            long address = roundUp(whole.address(), alignment);
            var _ = Libc.mmap(address, bytes, Libc.PROT_READ_WRITE, Libc.MAP_SHARED | Libc.MAP_FIXED, fd, 0);
            return new Mapping(arena, whole.asSlice(address - whole.address(), bytes));
        } catch (IOException | RuntimeException e) {
            arena.close();
            throw e instanceof RuntimeException known ? known : new ShmemException("cannot map shared memory: " + e, e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Maps zeros that only this process sees. They take no memory until they are touched. */
    static Mapping ofZeros(long bytes, long alignment) throws LastErrorException {
        return map(Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS, NO_FILE, bytes, alignment);
    }

    @SuppressWarnings("restricted")
    private static Mapping map(int flags, int fd, long bytes, long alignment) {
        long address = alignment <= Libc.getpagesize()
                ? Libc.mmap(0, bytes, Libc.PROT_READ_WRITE, flags, fd, 0)
                : mapAligned(flags, fd, bytes, alignment);
        Arena arena = Arena.ofShared();
        return new Mapping(arena, MemorySegment.ofAddress(address).reinterpret(bytes, arena, null));
    }

    /** Reserves enough addresses to hold an aligned range, maps over that range, and gives back the rest. */
    private static long mapAligned(int flags, int fd, long bytes, long alignment) {
        long length = roundUp(bytes, Libc.getpagesize());
        long reserved =
                Libc.mmap(0, length + alignment, Libc.PROT_NONE, Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS, NO_FILE, 0);
        long address = roundUp(reserved, alignment);
        if (address > reserved) {
            Libc.munmap(reserved, address - reserved);
        }
        Libc.munmap(address + length, reserved + alignment - address);
        try {
            return Libc.mmap(address, length, Libc.PROT_READ_WRITE, flags | Libc.MAP_FIXED, fd, 0);
        } catch (LastErrorException e) {
            Libc.munmap(address, length);
            throw e;
        }
    }

    private static long roundUp(long value, long powerOfTwo) {
        return (value + powerOfTwo - 1) & -powerOfTwo;
    }

    /** Gives the kernel advice on the whole mapping, and returns whether it took it. */
    boolean advise(int advice) {
        return Libc.madvise(address(), size(), advice) == 0;
    }

    @Override
    public MemorySpace space() {
        return MemorySpace.HOST;
    }

    @Override
    public long size() {
        return segment.byteSize();
    }

    @Override
    public long address() {
        return segment.address();
    }

    @Override
    public void close() {
        arena.close(); // returns only when no thread can touch the memory any more
        if (!segment.isMapped()) { // the JDK unmaps its own
            Libc.munmap(address(), size());
        }
    }
}
