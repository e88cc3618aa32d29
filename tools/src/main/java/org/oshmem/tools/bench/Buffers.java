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

/** Allocates the arrays for one row, fills its sources with a known pattern, and checks results against that. */
final class Buffers implements AutoCloseable {
    static final int DEST_STRIDE = 2;
    static final int SOURCE_STRIDE = 3;
    static final int LINE_WORDS = 8;

    /** The smallest allocation. Arrays this long are page-aligned, like those in the other libraries' benchmarks. */
    private static final long PAGE_WORDS = 512;

    private static final int PIECE = 1 << 20;

    final Shmem shmem;
    /** Where the row's collectives run. */
    final Team team;

    final int me;
    final int nPes;

    /** The payload, in 8-byte words. */
    final long words;

    /** Iterations completed before the current batch. */
    long done;

    private final Allocator allocator;
    private final List<Symmetric<?>> arrays = new ArrayList<>();

    /** The buffers whose arrays this row reuses, in the order in which they were allocated; or this object itself. */
    private Buffers arrayOwner = this;

    private int arraysTaken;
    private final List<Runnable> closers = new ArrayList<>();
    private @Nullable DeviceStream stream;

    Buffers(Shmem shmem, Team team, Allocator allocator, long bytes) {
        this(shmem, team, shmem.myPe(), shmem.nPes(), allocator, bytes);
    }

    /** For member {@code me} of a team of {@code nPes}. All PEs of the job allocate, so all give the same size. */
    Buffers(Shmem shmem, Team team, int me, int nPes, Allocator allocator, long bytes) {
        this.team = team;
        this.shmem = shmem;
        this.allocator = allocator;
        this.me = me;
        this.nPes = nPes;
        this.words = Math.max(1, bytes / Double.BYTES);
    }

    /**
     * Buffers for another team that hand out these same arrays of doubles, cleared. An array's address affects the
     * speed of a copy, so compared algorithms must use the same ones.
     */
    Buffers reusedBy(Team other) {
        Buffers view = new Buffers(shmem, other, me, nPes, allocator, words * Double.BYTES);
        view.arrayOwner = this;
        return view;
    }

    /** The sum of word {@code index} over the sources of PEs 0 to {@code pes - 1}. */
    static double sum(int pes, long index) {
        return pes * (pattern(0, index) + pattern(pes - 1, index)) / 2;
    }

    /** Word {@code index} of a PE's source. Whole numbers, so sums are exact in any order. */
    static double pattern(int pe, long index) {
        return (pe + 1) * 1e9 + (double) index;
    }

    SymmetricDoubles dest(long length) {
        if (arrayOwner != this && arraysTaken < arrayOwner.arrays.size()) {
            SymmetricDoubles used = (SymmetricDoubles) arrayOwner.arrays.get(arraysTaken++);
            used.fill(0);
            return used.slice(0, length);
        }
        SymmetricDoubles array = allocator.mallocDoubles(Math.max(length, PAGE_WORDS));
        arrayOwner.arrays.add(array);
        arraysTaken++;
        return array.slice(0, length);
    }

    SymmetricDoubles source(long length) {
        return filled(dest(length));
    }

    /** Like {@link #dest}, but in the host's heap whatever the row's allocator. */
    SymmetricDoubles hostDest(long length) {
        SymmetricDoubles array = shmem.mallocDoubles(Math.max(length, PAGE_WORDS));
        arrays.add(array);
        return array.slice(0, length);
    }

    SymmetricDoubles hostSource(long length) {
        return filled(hostDest(length));
    }

    private SymmetricDoubles filled(SymmetricDoubles array) {
        long length = array.length();
        for (long start = 0; start < length; start += PIECE) {
            long first = start;
            double[] piece = new double[(int) Math.min(PIECE, length - start)];
            Arrays.setAll(piece, i -> pattern(me, first + i));
            array.slice(start, piece.length).copyFrom(Span.of(piece));
        }
        return array;
    }

    static Span<Double> arrayDest(long length) {
        return Span.of(new double[Math.toIntExact(length)]);
    }

    Span<Double> arraySource(long length) {
        double[] array = new double[Math.toIntExact(length)];
        Arrays.setAll(array, i -> pattern(me, i));
        return Span.of(array);
    }

    int left() {
        return (me + nPes - 1) % nPes;
    }

    /**
     * The root of the batch's first iteration. It rotates, because a fixed root that never waits for the others would
     * seem to take no time.
     */
    int firstRoot() {
        return (int) (done % nPes);
    }

    int rootAfter(int root) {
        return root + 1 == nPes ? 0 : root + 1;
    }

    int lastRoot() {
        return (int) ((done - 1) % nPes);
    }

    boolean hasBeenRoot() {
        return done > me;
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
    Team newTeam() {
        Team made = shmem.world().splitStrided(0, 1, nPes).orElseThrow();
        closers.add(made::close);
        return made;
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
    static boolean holds(Span<Double> array, LongToDoubleFunction expected) {
        for (long start = 0; start < array.length(); start += PIECE) {
            double[] piece = new double[(int) Math.min(PIECE, array.length() - start)];
            Span.of(piece).copyFrom(array.slice(start, piece.length));
            for (int i = 0; i < piece.length; i++) {
                if (piece[i] != expected.applyAsDouble(start + i)) {
                    return false;
                }
            }
        }
        return true;
    }

    static boolean holdsSourceOf(int pe, Span<Double> array) {
        return holds(array, i -> pattern(pe, i));
    }

    /** Whether {@code dest} is the result of broadcasts whose root does not write its own. */
    boolean holdsLastOtherRoot(Span<Double> dest) {
        long last = done - (lastRoot() == me ? 2 : 1);
        return last < 0 || holdsSourceOf((int) (last % nPes), dest);
    }

    /** Whether {@code dest} is the result of an all-to-all with these strides, and its gaps are untouched. */
    boolean holdsAlltoall(Span<Double> dest, int destStride, int sourceStride) {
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
