package org.oshmem.scoll.nccl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.oshmem.ElementType;
import org.oshmem.ShmemException;
import org.oshmem.device.Dim3;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;

/** The host's side of {@code nans.cu}, which follows NCCL's floating-point reductions. */
final class NanPass {
    private static final String SOURCE = "nans.cu";
    private static final Dim3 BLOCK = new Dim3(256, 1, 1);
    private static final int ELEMENTS_IN_BLOCK = 4 * BLOCK.x();

    /** The powers of two, up to about as many blocks as the largest GPUs run at once. */
    private static final List<Dim3> GRIDS =
            IntStream.rangeClosed(0, 10).mapToObj(i -> new Dim3(1 << i, 1, 1)).toList();

    private final GpuKernels.Kernel floats;
    private final GpuKernels.Kernel doubles;
    private final long[] arguments = new long[2];

    private NanPass(Map<String, GpuKernels.Kernel> kernels) {
        this.floats = requireNonNull(kernels.get("replace_float_nans"));
        this.doubles = requireNonNull(kernels.get("replace_double_nans"));
    }

    /** No kernel may be running. */
    static NanPass load(Gpu gpu) {
        GpuKernels kernels = gpu.kernels();
        if (kernels == null) {
            throw new ShmemException("the GPU runs no kernels");
        }
        try (InputStream source = requireNonNull(NanPass.class.getResourceAsStream(SOURCE))) {
            byte[] image = kernels.compile(SOURCE, new String(source.readAllBytes(), UTF_8), Map.of());
            return new NanPass(kernels.load(image, List.of()).kernels());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** {@code count} must be positive. */
    synchronized void enqueue(Gpu.Stream stream, ElementType<?> type, long address, long count) {
        int log = Long.SIZE - Long.numberOfLeadingZeros((count - 1) / ELEMENTS_IN_BLOCK);
        arguments[0] = address;
        arguments[1] = count;
        (type == ElementType.FLOAT ? floats : doubles)
                .launch(stream, GRIDS.get(Math.min(log, GRIDS.size() - 1)), BLOCK, 0, 0, arguments);
    }
}
