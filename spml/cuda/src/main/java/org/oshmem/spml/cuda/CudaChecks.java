package org.oshmem.spml.cuda;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.oshmem.ShmemException;
import org.oshmem.spml.cuda.compile.KernelCache;
import org.oshmem.spml.cuda.compile.KernelSource;
import org.oshmem.spml.cuda.compile.Toolchain;
import org.oshmem.spml.cuda.driver.Gpus;
import org.oshmem.spml.cuda.driver.Seat;

/** What {@code oshmem doctor} says of this host's GPUs. It breaks its lines at semicolons. */
final class CudaChecks {
    private static final KernelSource SAMPLE = new KernelSource(
            "doctor.cu", "extern \"C\" __global__ void sample(int* word) { *word = 1; }", new TreeMap<>());

    private CudaChecks() {}

    private static Gpus start() {
        try {
            return Gpus.start(false);
        } catch (ShmemException e) {
            throw new ShmemException(
                    e.getMessage()
                            + "; install NVIDIA's driver so that nvidia-smi lists the GPU, start a container with --gpus all, and check CUDA_VISIBLE_DEVICES",
                    e);
        }
    }

    /** Compiles a kernel for each kind of GPU, and loads it. */
    static String kernels(String nvrtcFile) {
        Gpus gpus = start();
        int count = gpus.seats().size();
        List<String> lines = new ArrayList<>();
        lines.add("NVIDIA's driver for CUDA " + Toolchain.versionText(gpus.driverVersion) + " starts, and sees " + count
                + (count == 1 ? " GPU" : " GPUs"));
        Set<Integer> architectures = new HashSet<>();
        for (int ordinal = 0; ordinal < count; ordinal++) {
            if (architectures.add(gpus.architectureOf(ordinal))) {
                Toolchain toolchain = Toolchain.choose(nvrtcFile, gpus.driverVersion, gpus.architectureOf(ordinal));
                var _ = gpus.context(ordinal).function(SAMPLE, "sample", KernelCache.in("none", toolchain));
                lines.add("GPU " + ordinal + " loads a kernel from " + toolchain);
            }
        }
        return String.join("; ", lines);
    }

    /** A line for each GPU, with what it can do to the memory of the others. */
    static String links() {
        Gpus gpus;
        try {
            gpus = Gpus.start(false);
        } catch (ShmemException e) {
            throw new ShmemException("there is no GPU to check", e);
        }
        List<Seat> seats = gpus.seats();
        return IntStream.range(0, seats.size())
                .mapToObj(from -> "GPU " + from + ": " + gpus.nameOf(from)
                        + (seats.get(from).pciAddress().isEmpty()
                                ? ""
                                : " at " + seats.get(from).pciAddress())
                        + (seats.get(from).usesMps() ? ", under MPS" : "") + linksOf(gpus, from))
                .collect(joining("; "));
    }

    private static String linksOf(Gpus gpus, int from) {
        List<Seat> seats = gpus.seats();
        StringJoiner atomic = new StringJoiner(" ", ", maps ", " with atomics").setEmptyValue("");
        StringJoiner plain = new StringJoiner(" ", ", maps ", " without atomics").setEmptyValue("");
        StringJoiner unmapped = new StringJoiner(" ", ", cannot map ", "").setEmptyValue("");
        for (int to = 0; to < seats.size(); to++) {
            if (to != from) {
                (!gpus.hasAccess(from, to) ? unmapped : gpus.hasAtomics(from, seats.get(to)) ? atomic : plain)
                        .add("" + to);
            }
        }
        return "" + atomic + plain + unmapped;
    }
}
