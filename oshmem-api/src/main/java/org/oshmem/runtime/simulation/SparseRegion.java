package org.oshmem.runtime.simulation;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Backing;
import org.oshmem.spi.Region;

/**
 * A simulated member's part of a region. Only the pages that are written take memory, so the buffers of a thousand members
 * fit on one machine. An arena would clear them all, so they come straight from Linux.
 *
 * @param parts by member of the team
 */
record SparseRegion(List<MemorySegment> parts, int me, long key) implements Region, Backing {
    private static final int READ_AND_WRITE = 3;
    private static final int PRIVATE_ANONYMOUS_NORESERVE = 0x4022;
    private static final int MADV_NOHUGEPAGE = 15;

    private static final MethodHandle MMAP =
            libc("mmap", FunctionDescriptor.of(ADDRESS, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
    private static final MethodHandle MADVISE =
            libc("madvise", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_INT));
    private static final MethodHandle MUNMAP = libc("munmap", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG));

    @SuppressWarnings("restricted")
    private static MethodHandle libc(String name, FunctionDescriptor type) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type);
    }

    /** Zeros, which last until the arena is closed. */
    @SuppressWarnings("restricted")
    static MemorySegment reserve(long bytes, Arena arena) {
        MemorySegment start =
                (MemorySegment) call(MMAP, 0L, bytes, READ_AND_WRITE, PRIVATE_ANONYMOUS_NORESERVE, -1, 0L);
        if (start == null || start.address() == -1) {
            throw new ShmemException("the system will not reserve " + ByteSizes.format(bytes) + " of addresses");
        }
        var _ = call(MADVISE, start, bytes, MADV_NOHUGEPAGE);
        return start.reinterpret(bytes, arena, mapped -> call(MUNMAP, mapped, bytes));
    }

    private static @Nullable Object call(MethodHandle function, Object... arguments) {
        try {
            return function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    MemorySegment partOf(int member) {
        return parts.get(member);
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
        return parts.get(me);
    }

    @Override
    public int id() {
        return (int) key;
    }

    @Override
    public Backing backing() {
        return this;
    }

    @Override
    public @Nullable Backing backingOf(int pe) {
        return null;
    }

    @Override
    public void close() {}
}
