package org.oshmem.scoll.device;

import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.ShmemException;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.Spml;
import org.oshmem.spml.cuda.CudaGpu;
import org.oshmem.spml.cuda.compile.ExpectedSources;
import org.oshmem.spml.cuda.compile.KernelSource;
import org.oshmem.spml.cuda.stream.KernelLauncher;

/** Launches the kernels of {@code collectives.cu} for one collective: it fills their {@code StreamCall} from a call. */
final class StreamKernels {
    static final int MAX_PES = 32;
    static final int MAX_THREADS = 512;

    // The index of each 64-bit field of StreamCall.
    static final int STATE = 0;
    static final int ME = 1;
    static final int PES = 2;
    static final int MAILBOX_CELLS = 3;
    static final int KIND = 4;
    static final int SIGNATURE = 5;
    static final int WIDTH = 6;
    static final int COUNT = 7;
    static final int ROOT_OR_OP = 8;
    static final int DEST_STRIDE = 9;
    static final int SOURCE_STRIDE = 10;
    static final int OWN_DEST = 11;
    static final int OWN_SOURCE = 12;
    static final int WORLD_PES = 13;
    static final int SCRATCH = WORLD_PES + MAX_PES / 2;

    // The same for DirectCall, which extends StreamCall.
    static final int PARTS = SCRATCH + MAX_PES;
    static final int FIRST_BLOCK = PARTS + 1;
    static final int END_BLOCK = PARTS + 2;
    static final int TILES = PARTS + 3;
    static final int TILE_BYTES = PARTS + 4;
    static final int SERVED_COUNT = PARTS + 5;
    static final int SERVED = PARTS + 6;
    static final int DEST = SERVED + MAX_PES / Long.BYTES;
    static final int SOURCE = DEST + MAX_PES;
    static final int EXTRA = SOURCE + MAX_PES;
    static final int FIELDS = EXTRA + 2 * MAX_PES;

    static final long FLAGS_BYTES = 896;

    /** The values of {@code StreamCall::Kind}. */
    static final Map<Collective, Integer> KINDS = Map.ofEntries(
            Map.entry(Collective.ALLTOALL, 0),
            Map.entry(Collective.ALLTOALLS, 0),
            Map.entry(Collective.FCOLLECT, 1),
            Map.entry(Collective.BROADCAST, 2),
            Map.entry(Collective.COLLECT, 3),
            Map.entry(Collective.BARRIER, 4),
            Map.entry(Collective.ALLTOALLV, 5),
            Map.entry(Collective.GATHER, 6),
            Map.entry(Collective.SCATTER, 7),
            Map.entry(Collective.REDUCE, 8),
            Map.entry(Collective.REDUCE_TO, 9),
            Map.entry(Collective.REDUCE_SCATTER, 10),
            Map.entry(Collective.INSCAN, 11),
            Map.entry(Collective.EXSCAN, 12));

    private static final KernelSource WHOLE = KernelSource.read(
            StreamKernels::resource,
            "collectives.cu",
            "oshmem_fold.cuh",
            "oshmem_mailbox.cuh",
            "stream_call.cuh",
            "stream_direct.cuh",
            "stream_folds.cuh",
            "stream_mailbox.cuh",
            "stream_moves.cuh");

    // The parts of collectives.cu, which are compiled side by side.
    private static final KernelSource MOVES = WHOLE.defining("PART_MOVES");
    private static final KernelSource INTEGERS = WHOLE.defining("PART_INTEGERS");
    private static final KernelSource FLOATS = WHOLE.defining("PART_FLOATS");

    /** {@code Floats::BFLOAT16}. */
    static final long BFLOAT16 = 1L << 32;

    /** How a kernel's name ends, and the part that has it. */
    private record Variant(String name, KernelSource part) {
        ExpectedSources.Kernel kernel(String prefix) {
            return new ExpectedSources.Kernel(part, prefix + name);
        }
    }

    private static final List<Variant> FOLDS =
            List.of(new Variant("integers", INTEGERS), new Variant("floats", FLOATS));
    private static final List<Variant> MAILBOX_MOVES = List.of(new Variant("moves", MOVES));
    private static final List<Variant> DIRECT_MOVES =
            List.of(new Variant("moves", MOVES), new Variant("strides", MOVES));
    private static final List<Variant> VARIABLE = List.of(new Variant("variable", MOVES));

    final CudaGpu gpu;
    final Group group;
    final Spml spml;
    final Collective collective;
    final boolean reduces;
    final long[] scratch;

    private final KernelLauncher launcher;
    private final long[] mailboxFunctions;
    private final long[] directFunctions;

    StreamKernels(AlgorithmContext context, Collective collective, long mailboxBytes) {
        if (!(context.gpu() instanceof CudaGpu cuda)) {
            throw new ShmemException("it needs the GPU of spml cuda");
        }
        this.gpu = cuda;
        this.group = context.group();
        this.spml = context.spml();
        this.collective = collective;
        int kind = requireNonNull(KINDS.get(collective));
        this.reduces = kind >= requireNonNull(KINDS.get(Collective.REDUCE));

        this.mailboxFunctions = functions("mailbox_", reduces ? FOLDS : MAILBOX_MOVES);
        this.directFunctions =
                functions("direct_", reduces ? FOLDS : collective == Collective.ALLTOALLV ? VARIABLE : DIRECT_MOVES);
        this.scratch = new long[group.nPes()];
        this.launcher = gpu.launcher(FIELDS);
        set(STATE, gpu.state());
        set(ME, group.myPe());
        set(PES, group.nPes());
        set(MAILBOX_CELLS, Mailboxes.cellsFor(mailboxBytes));
        set(KIND, kind);
        for (int pe = 0; pe < group.nPes(); pe++) {
            scratch[pe] = spml.mappedAddress(context.scratch(), pe) + context.scratchOffset();
            set(SCRATCH + pe, scratch[pe]);
            set(WORLD_PES + pe / 2, (long) group.worldPe(pe) << 32 | group.worldPe(pe & -2)); // two to a field
        }
    }

    static @Nullable InputStream resource(String name) {
        return StreamKernels.class.getResourceAsStream(name);
    }

    static List<ExpectedSources.Kernel> kernels() {
        return Stream.concat(
                        Stream.of(FOLDS, MAILBOX_MOVES).flatMap(List::stream).map(each -> each.kernel("mailbox_")),
                        Stream.of(FOLDS, DIRECT_MOVES, VARIABLE)
                                .flatMap(List::stream)
                                .map(each -> each.kernel("direct_")))
                .toList();
    }

    static long scratchBytes(int nPes, long mailboxBytes) {
        return FLAGS_BYTES + Mailboxes.bytes(nPes, Mailboxes.cellsFor(mailboxBytes));
    }

    /** With {@code pretendedGpus} above 1, the PEs of each GPU count as dealt round-robin to so many. */
    Leaders leaders(int pretendedGpus) {
        return new Leaders(
                group.nPes(), pe -> List.of(gpu.gpuOf(group.worldPe(pe)), group.worldPe(pe) % pretendedGpus));
    }

    private long[] functions(String prefix, List<Variant> variants) {
        return variants.stream()
                .mapToLong(variant -> gpu.function(variant.part(), prefix + variant.name()))
                .toArray();
    }

    /** Sets the members whose work a direct launch does. */
    void setServed(int[] members) {
        set(SERVED_COUNT, members.length);
        for (int first = 0; first < members.length; first += Long.BYTES) {
            long field = 0;
            for (int i = first; i < Math.min(first + Long.BYTES, members.length); i++) {
                field |= (long) members[i] << (Byte.SIZE * (i - first));
            }
            set(SERVED + first / Long.BYTES, field);
        }
    }

    void set(int field, long value) {
        launcher.set(field, value);
    }

    /** A 32-bit hash of the call's signature, which fits in a flag. It is odd, so that it is never 0. */
    static long shortSignature(Call call) {
        return ((call.signature() * 0x9E3779B97F4A7C15L) >>> 32) | 1;
    }

    /** Sets the fields that both families of kernels read. */
    void describe(Call call) {
        set(SIGNATURE, shortSignature(call));
        if (collective == Collective.BARRIER) {
            return;
        }
        set(WIDTH, call.type().bytes());
        set(COUNT, call.count());
        set(ROOT_OR_OP, reduces ? codeOf(call.op()) : call.root());
        set(DEST_STRIDE, call.destStride());
        set(SOURCE_STRIDE, call.sourceStride());
    }

    /** Where a member's result goes. For a broadcast's root that is to keep its dest as it is, this is its source. */
    long dest(Call call, int pe) {
        return collective == Collective.BROADCAST && pe == call.root() && !call.rootCopies()
                ? source(call, pe)
                : spml.mappedAddress(call.dest(), pe) + call.destOffset();
    }

    long source(Call call, int pe) {
        return spml.mappedAddress(call.source(), pe) + call.sourceOffset();
    }

    private static long codeOf(Op op) {
        return AnyOp.codeOf(op) | (op != op.plain() && op == op.bf16() ? BFLOAT16 : 0);
    }

    /** An index into {@link #FOLDS}, or 0. Only an operation on 16-bit floating-point numbers is not its plain form. */
    private int variant(Call call) {
        if (!reduces) {
            return 0;
        }
        return call.type() == ElementType.FLOAT
                        || call.type() == ElementType.DOUBLE
                        || call.op() != call.op().plain()
                ? 1
                : 0;
    }

    void launchMailbox(Call call, int threads) {
        launcher.launch(mailboxFunctions[variant(call)], call.stream(), 1, threads);
    }

    void launchDirect(Call call, int blocks, int threads) {
        boolean isStrided = collective == Collective.ALLTOALLS
                && (call.destStride() != call.type().bytes()
                        || call.sourceStride() != call.type().bytes());
        launcher.launch(directFunctions[isStrided ? 1 : variant(call)], call.stream(), blocks, threads);
    }
}
