package org.oshmem.scoll.device.piped;

import java.util.List;
import org.oshmem.Op;
import org.oshmem.scoll.device.AnyOp;
import org.oshmem.spi.Call;
import org.oshmem.spml.cuda.CudaGpu;
import org.oshmem.spml.cuda.compile.ExpectedSources;
import org.oshmem.spml.cuda.compile.KernelSource;
import org.oshmem.spml.cuda.stream.KernelLauncher;

/** The host's side of {@code fold.cu}. */
public final class FoldKernel implements Folder {
    private static final int THREADS = 256;
    private static final int MAX_BLOCKS = 1024;

    // The values of FoldCall::Form.
    private static final List<Stage> STAGES = List.of(Stage.ONLY, Stage.FIRST, Stage.LAST);
    private static final int INSCAN = 3;
    private static final int EXSCAN = 4;

    /** The ends of the kernels' names. */
    private static final List<String> VARIANTS =
            List.of("float", "double", "int", "long", "short", "byte", "fp16", "bf16");

    private static final KernelSource CODE = KernelSource.read(
            name -> FoldKernel.class.getResourceAsStream("/org/oshmem/scoll/device/" + name),
            "fold.cu",
            "oshmem_fold.cuh",
            "oshmem_mailbox.cuh",
            "stream_call.cuh");

    public static final List<ExpectedSources.Kernel> KERNELS = VARIANTS.stream()
            .map(variant -> new ExpectedSources.Kernel(CODE, "fold_" + variant))
            .toList();

    private final KernelLauncher launcher;
    private final long[] functions;
    private final int maxBlocks;

    FoldKernel(CudaGpu gpu) {
        this.maxBlocks = Math.min(gpu.maxBlocks(), MAX_BLOCKS);
        this.launcher = gpu.launcher(9);
        this.functions = KERNELS.stream()
                .mapToLong(kernel -> gpu.function(CODE, kernel.name()))
                .toArray();
    }

    @Override
    public void fold(Call call, Stage stage, long dest, Rows rows, long elements) {
        launch(call, STAGES.indexOf(stage), dest, rows, elements);
    }

    @Override
    public void scan(Call call, boolean includesOwn, Rows rows, long elements) {
        launch(call, includesOwn ? INSCAN : EXSCAN, 0, rows, elements);
    }

    private void launch(Call call, int form, long dest, Rows rows, long elements) {
        if (elements == 0) {
            return;
        }
        launcher.set(0, form);
        launcher.set(1, AnyOp.codeOf(call.op()));
        launcher.set(2, dest);
        launcher.set(3, rows.address());
        launcher.set(4, rows.stride());
        launcher.set(5, rows.count());
        launcher.set(6, rows.own());
        launcher.set(7, rows.ownAddress());
        launcher.set(8, elements);
        long cells = Math.ceilDiv(elements * call.type().bytes(), Reductions.CELL_BYTES);
        int blocks = (int) Math.min(Math.ceilDiv(cells, THREADS), maxBlocks);
        launcher.launch(functions[variantOf(call)], call.stream(), blocks, THREADS);
    }

    private static int variantOf(Call call) {
        Op op = call.op();
        return VARIANTS.indexOf(op == op.plain() ? call.type().toString() : op == op.bf16() ? "bf16" : "fp16");
    }
}
