package org.oshmem.tools.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.oshmem.Allocator;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;

/** The arrays of one row, and the pattern in its sources. */
final class Buffers implements AutoCloseable {
    static final int DEST_STRIDE = 2;
    static final int SOURCE_STRIDE = 3;

    /** Arrays this long start on a page, as the peers' do. */
    private static final long PAGE_WORDS = 512;

    private static final int PIECE = 1 << 20;

    final Shmem shmem;
    final int me;
    final int nPes;

    /** The payload, in 8-byte words. */
    final long words;

    /** Iterations completed before the current batch. */
    long done;

    private final Allocator allocator;
    private final List<Symmetric<?>> arrays = new ArrayList<>();
    private final List<Runnable> closers = new ArrayList<>();
    private @Nullable DeviceStream stream;

    Buffers(Shmem shmem, Allocator allocator, long words) {
        this.shmem = shmem;
        this.allocator = allocator;
        this.me = shmem.myPe();
        this.nPes = shmem.nPes();
        this.words = words;
    }

    /** Word {@code index} of a PE's source. Whole numbers, so sums are exact in any order. */
    static double pattern(int pe, long index) {
        return (pe + 1) * 1e9 + (double) index;
    }

    SymmetricDoubles dest(long length) {
        SymmetricDoubles array = allocator.mallocDoubles(Math.max(length, PAGE_WORDS));
        arrays.add(array);
        return array.slice(0, length);
    }

    SymmetricDoubles source(long length) {
        SymmetricDoubles array = dest(length);
        for (long start = 0; start < length; start += PIECE) {
            long first = start;
            double[] piece = new double[(int) Math.min(PIECE, length - start)];
            Arrays.setAll(piece, i -> pattern(me, first + i));
            array.slice(start, piece.length).copyFrom(Span.of(piece));
        }
        return array;
    }

    SymmetricLongs word() {
        return longs(PAGE_WORDS);
    }

    SymmetricLongs longs(long length) {
        SymmetricLongs array = allocator.mallocLongs(length);
        arrays.add(array);
        return array;
    }

    /** A new team of all PEs. */
    Team team() {
        Team team = shmem.world().splitStrided(0, 1, nPes).orElseThrow();
        closers.add(team::close);
        return team;
    }

    DeviceGraph graph(Runnable work) {
        DeviceGraph graph = stream().capture(work);
        closers.add(graph::close);
        return graph;
    }

    DeviceStream stream() {
        if (stream == null) {
            stream = shmem.device().createStream();
        }
        return stream;
    }

    /** Whether every element is what {@code expected} gives for its index. */
    static boolean holds(SymmetricDoubles array, LongToDoubleFunction expected) {
        for (long start = 0; start < array.length(); start += PIECE) {
            double[] piece =
                    array.slice(start, Math.min(PIECE, array.length() - start)).toArray();
            for (int i = 0; i < piece.length; i++) {
                if (piece[i] != expected.applyAsDouble(start + i)) {
                    return false;
                }
            }
        }
        return true;
    }

    static boolean holdsSourceOf(int pe, SymmetricDoubles array) {
        return holds(array, i -> pattern(pe, i));
    }

    /** Whether {@code dest} is the result of an all-to-all with these strides, and its gaps are untouched. */
    boolean holdsAlltoall(SymmetricDoubles dest, int destStride, int sourceStride) {
        return holds(
                dest,
                at -> at % destStride != 0
                        ? 0
                        : pattern(
                                (int) (at / destStride / words),
                                (me * words + at / destStride % words) * sourceStride));
    }

    @Override
    public void close() {
        if (stream != null) {
            stream.close();
        }
        closers.forEach(Runnable::run);
        arrays.forEach(shmem::free);
    }
}
