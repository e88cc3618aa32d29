package org.oshmem.tools.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.LongStream;
import org.oshmem.Span;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.DeviceKernel;

/** The cases inside kernels. One launch makes all of a batch's iterations, and the GPU's clock times them. */
final class KernelCases {
    static final String WARP_REDUCE = "warp_reduce";
    private static final int PUTTING_THREADS = 256;

    static final List<Case> ALL = List.of(
            Case.onDevice("block_alltoall", BlockAlltoall::new),
            Case.onDevice("block_put", row -> new Puts(row, "block_put", row.words, threadsFor(row.words))),
            new Case(
                    "thread_put_rate",
                    Double.BYTES,
                    PUTTING_THREADS,
                    false,
                    row -> new Puts(row, "thread_put_rate", PUTTING_THREADS, PUTTING_THREADS)),
            new Case("thread_get", Double.BYTES, 1, false, row -> new ThreadGet(row, 0)),
            new Case("thread_get_busy", Double.BYTES, 1, false, row -> new ThreadGet(row, 1 << 17)),
            warpReduce(Reduction.USUAL, 1));

    private static final int WARP = 32;
    private static final int WARPS_IN_BLOCK = 4;

    private KernelCases() {}

    static Case warpReduce(Reduction reduction, int warps) {
        String name = reduction.equals(Reduction.USUAL) ? WARP_REDUCE : WARP_REDUCE + ":" + reduction;
        return Case.onDevice(name, row -> new WarpReduce(row, reduction, warps));
    }

    static String source(String definitions) {
        try (InputStream in = requireNonNull(KernelCases.class.getResourceAsStream("in_kernel.cu"))) {
            return definitions + new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One thread for each 16 bytes, in whole warps, up to 16 warps. */
    private static int threadsFor(long words) {
        return WARP * Math.clamp(Math.ceilDiv(words / 2, WARP), 1, 16);
    }

    private abstract static class Timed implements Case.Row {
        final Buffers row;
        final DeviceKernel kernel;
        final SymmetricLongs nanos;

        Timed(Buffers row, String name, String definitions) {
            this.row = row;
            this.kernel = row.shmem
                    .device()
                    .compile("in_kernel.cu", source(definitions))
                    .kernel(name);
            this.nanos = row.word();
        }

        abstract void launch(long iterations);

        @Override
        public long leastWarmUpCalls() {
            return 30_000;
        }

        @Override
        public final void run(long iterations) {
            nanos.set(0, 0);
            launch(iterations);
            row.stream().synchronize();
        }

        @Override
        public final long nanosOfRun(long onHost) {
            return nanos.get(0);
        }
    }

    private static final class BlockAlltoall extends Timed {
        private final SymmetricDoubles dest;
        private final SymmetricDoubles source;

        BlockAlltoall(Buffers row) {
            super(row, "block_alltoall", "");
            this.dest = row.dest(row.nPes * row.words);
            this.source = row.source(row.nPes * row.words);
        }

        @Override
        void launch(long iterations) {
            kernel.launch(row.stream(), 1, threadsFor(dest.length()), dest, source, row.words, iterations, nanos);
        }

        @Override
        public boolean isRight() {
            return row.holdsAlltoall(dest, 1, 1);
        }
    }

    /** Every PE puts to the next. */
    private static final class Puts extends Timed {
        private final SymmetricDoubles dest;
        private final SymmetricDoubles source;
        private final int threads;

        Puts(Buffers row, String name, long words, int threads) {
            super(row, name, "");
            this.dest = row.dest(words);
            this.source = row.source(words);
            this.threads = threads;
        }

        @Override
        void launch(long iterations) {
            kernel.launch(row.stream(), 1, threads, dest, source, dest.length(), iterations, nanos);
        }

        @Override
        public boolean isRight() {
            return Buffers.holdsSourceOf((row.me + row.nPes - 1) % row.nPes, dest);
        }
    }

    /**
     * Every PE reads one word from the next PE, optionally while putting {@code bulkWords} words to the previous one.
     */
    private static final class ThreadGet extends Timed {
        private final SymmetricDoubles dest;
        private final SymmetricDoubles source;
        private final SymmetricDoubles bulk;

        ThreadGet(Buffers row, long bulkWords) {
            super(row, "thread_get", "");
            this.dest = row.dest(1);
            this.source = row.source(1);
            this.bulk = row.dest(2 * bulkWords);
        }

        @Override
        void launch(long iterations) {
            boolean isBusy = bulk.length() != 0;
            kernel.launch(
                    row.stream(),
                    isBusy ? 2 : 1,
                    isBusy ? 4 * WARP : 1,
                    dest,
                    source,
                    bulk,
                    bulk.length() / 2,
                    iterations,
                    nanos);
        }

        @Override
        public boolean isRight() {
            return Buffers.holdsSourceOf((row.me + 1) % row.nPes, dest);
        }
    }

    private static final class WarpReduce extends Timed {
        private final Reduction reduction;
        private final int warps;
        private final long count;
        private final SymmetricLongs teams;
        private final SymmetricLongs dest;
        private final SymmetricLongs source;

        WarpReduce(Buffers row, Reduction reduction, int warps) {
            super(row, WARP_REDUCE, reduction.definitions());
            this.reduction = reduction;
            this.warps = warps;
            long elements = row.words * Long.BYTES / reduction.bytes();
            this.count = reduction.op().equals("complex_prod") ? elements + elements % 2 : elements;
            this.teams = row.longs(warps);
            this.dest = row.longs(warps * count * reduction.bytes() / Long.BYTES);
            this.source = row.longs(dest.length());
            for (int warp = 0; warp < warps; warp++) {
                teams.set(warp, row.shmem.device().handleOf(row.newTeam()));
            }
            int bits = Byte.SIZE * reduction.bytes();
            long[] words = new long[Math.toIntExact(source.length())];
            for (long i = 0; i < warps * count; i++) {
                words[(int) (i * bits / Long.SIZE)] |= (reduction.input(row.me, i) & (-1L >>> -bits)) << (i * bits);
            }
            source.copyFrom(Span.of(words));
        }

        @Override
        public long leastWarmUpCalls() {
            return 0;
        }

        @Override
        void launch(long iterations) {
            int inBlock = Math.min(warps, WARPS_IN_BLOCK);
            kernel.launch(
                    row.stream(),
                    Math.ceilDiv(warps, inBlock),
                    WARP * inBlock,
                    teams,
                    (long) warps,
                    dest,
                    source,
                    count,
                    iterations,
                    nanos);
        }

        @Override
        public boolean isRight() {
            int bits = Byte.SIZE * reduction.bytes();
            long[] words = dest.toArray();
            return LongStream.range(0, warps * count)
                    .allMatch(i -> reduction.isResult(words[(int) (i * bits / Long.SIZE)] >>> (i * bits), i, row.nPes));
        }
    }
}
