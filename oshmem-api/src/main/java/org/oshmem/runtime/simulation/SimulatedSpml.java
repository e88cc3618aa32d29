package org.oshmem.runtime.simulation;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/** A member's operations on a team or a subgroup. Each is one message, or a request and its answer. */
record SimulatedSpml(Member self, Members members) implements Spml {

    private MemorySegment partOf(Region region, int pe) {
        return ((SparseRegion) region).partOf(members.worldPe(pe));
    }

    /** Takes the data now, and returns the step that delivers them. */
    private static Runnable delivery(MemorySegment dest, long to, Memory source, long from, long bytes) {
        if (bytes == 0 || bytes > Machine.MAX_REAL_BYTES) {
            return () -> {};
        }
        byte[] data = source.segment().asSlice(from, bytes).toArray(JAVA_BYTE);
        return () -> MemorySegment.copy(data, 0, dest, JAVA_BYTE, to, data.length);
    }

    private void put(Region dest, long to, Memory source, long from, long bytes, int pe, boolean blocks) {
        if (bytes != 0) {
            MemorySegment theirs = partOf(dest, pe);
            self.write(
                    members.worldPe(pe),
                    bytes,
                    blocks,
                    theirs.address() + to,
                    delivery(theirs, to, source, from, bytes));
        }
    }

    private void get(Memory dest, long to, Region source, long from, long bytes, int pe, boolean blocks) {
        if (bytes != 0) {
            Memory theirs = Memory.of(partOf(source, pe));
            self.read(
                    members.worldPe(pe),
                    bytes,
                    blocks,
                    0,
                    () -> delivery(dest.segment(), to, theirs, from, bytes).run());
        }
    }

    @Override
    public void put(Region dest, long to, Memory source, long from, long bytes, int pe) {
        put(dest, to, source, from, bytes, pe, true);
    }

    @Override
    public void putNbi(Region dest, long to, Memory source, long from, long bytes, int pe) {
        put(dest, to, source, from, bytes, pe, false);
    }

    @Override
    public void get(Memory dest, long to, Region source, long from, long bytes, int pe) {
        get(dest, to, source, from, bytes, pe, true);
    }

    @Override
    public void getNbi(Memory dest, long to, Region source, long from, long bytes, int pe) {
        get(dest, to, source, from, bytes, pe, false);
    }

    /** Blocks with gaps are payload, so only their size counts. */
    @Override
    public void putStrided(
            Region dest,
            long to,
            long destStride,
            Memory source,
            long from,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        if (destStride == blockBytes && sourceStride == blockBytes) {
            put(dest, to, source, from, blockBytes * blocks, pe);
        } else {
            self.write(members.worldPe(pe), blockBytes * blocks, true, 0, () -> {});
        }
    }

    @Override
    public void getStrided(
            Memory dest,
            long to,
            long destStride,
            Region source,
            long from,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        if (destStride == blockBytes && sourceStride == blockBytes) {
            get(dest, to, source, from, blockBytes * blocks, pe);
        } else {
            self.read(members.worldPe(pe), blockBytes * blocks, true, 0, () -> {});
        }
    }

    @Override
    public void putSignal(
            Region dest,
            long to,
            Memory source,
            long from,
            long bytes,
            AtomicOp op,
            Region signal,
            long at,
            long value,
            int pe) {
        Runnable data = bytes == 0 ? () -> {} : delivery(partOf(dest, pe), to, source, from, bytes);
        MemorySegment word = partOf(signal, pe);
        self.write(members.worldPe(pe), bytes + Long.BYTES, true, word.address() + at, () -> {
            data.run();
            long _ = Segments.atomic(op, word, at, Long.BYTES, value, 0);
        });
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long at, int width, long operand, int pe) {
        MemorySegment word = partOf(dest, pe);
        self.write(members.worldPe(pe), width, false, word.address() + at, () -> {
            long _ = Segments.atomic(op, word, at, width, operand, 0);
        });
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long at, int width, long operand, long expected, int pe) {
        MemorySegment word = partOf(dest, pe);
        long[] old = {0};
        self.read(
                members.worldPe(pe),
                width,
                true,
                word.address() + at,
                () -> old[0] = Segments.atomic(op, word, at, width, operand, expected));
        return old[0];
    }

    /** Messages between two members keep their order anyway. */
    @Override
    public void fence() {}

    @Override
    public void quiet() {
        self.quiet();
    }

    @Override
    public @Nullable MemorySegment mapped(Region region, int pe) {
        return self.isBeside(members.worldPe(pe)) ? partOf(region, pe) : null;
    }
}
