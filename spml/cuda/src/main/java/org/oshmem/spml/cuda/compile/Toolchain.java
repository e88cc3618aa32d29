package org.oshmem.spml.cuda.compile;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/** The NVRTC that suits a driver and a GPU, with the kind of code that it is to make for them. */
public final class Toolchain implements KernelCache.Compiler {
    private static final int OLDEST_MAJOR = 12;

    /**
     * What to compile to.
     *
     * @param isPtx whether the GPU is newer than the compiler, so that the driver has to finish the work
     */
    record Target(int architecture, boolean isPtx) {
        @Override
        public String toString() {
            return (isPtx ? "compute_" : "sm_") + architecture;
        }
    }

    private final Nvrtc nvrtc;
    private final Target target;

    private Toolchain(Nvrtc nvrtc, Target target) {
        this.nvrtc = nvrtc;
        this.target = target;
    }

    /**
     * Takes the first NVRTC that makes machine code for this driver and GPU, or else the first that makes PTX for them.
     *
     * @param file the value of {@code spml_cuda_nvrtc}
     * @param driverVersion such as 12040 for a driver of CUDA 12.4
     * @param architecture the GPU's compute capability, such as 90
     * @throws ShmemException if there is none, with what is wrong with each
     */
    public static Toolchain choose(String file, int driverVersion, int architecture) {
        if (driverVersion / 1000 < OLDEST_MAJOR) {
            throw new ShmemException("NVIDIA's driver is for CUDA " + versionText(driverVersion)
                    + "; install driver 525 (CUDA 12) or later");
        }
        List<String> misfits = new ArrayList<>();
        Toolchain forPtx = null;
        for (Nvrtc nvrtc : Nvrtc.installed(file)) {
            Target target = targetOf(nvrtc.architectures(), architecture);
            String misfit = whyNot(nvrtc.version(), target, driverVersion);
            if (target == null || misfit != null) {
                misfits.add(nvrtc + " " + misfit);
            } else if (!target.isPtx()) {
                return new Toolchain(nvrtc, target);
            } else if (forPtx == null) {
                forPtx = new Toolchain(nvrtc, target);
            }
        }
        if (forPtx != null) {
            return forPtx;
        }
        if (misfits.isEmpty()) {
            throw Nvrtc.notFound();
        }
        // CUDA 13 has dropped the GPUs before 7.5.
        int wanted = architecture < 75 ? OLDEST_MAJOR : driverVersion / 1000;
        throw new ShmemException("no NVRTC suits a GPU of compute capability " + architecture / 10.0
                + " under a driver of CUDA " + versionText(driverVersion) + "; "
                + String.join("; ", misfits.stream().distinct().toList()) + "; install NVRTC " + wanted
                + " (conda-forge's cuda-nvrtc=" + wanted + "), then set CUDA_HOME or spml_cuda_nvrtc");
    }

    /** Like {@link #choose}, but on the first thread that uses the result. */
    public static KernelCache.Compiler onDemand(String file, int driverVersion, int architecture) {
        return new KernelCache.Compiler() {
            private @Nullable Toolchain chosen;

            private synchronized Toolchain get() {
                if (chosen == null) {
                    chosen = choose(file, driverVersion, architecture);
                }
                return chosen;
            }

            @Override
            public String identity() {
                return get().identity();
            }

            @Override
            public byte[] compile(KernelSource source) {
                return get().compile(source);
            }
        };
    }

    /** Null if the GPU is older than all that the compiler supports. */
    static @Nullable Target targetOf(List<Integer> supported, int architecture) {
        return supported.stream()
                .filter(known -> known <= architecture)
                .max(Integer::compare)
                .map(newest -> new Target(newest, newest != architecture))
                .orElse(null);
    }

    /** A driver loads machine code from any compiler of its own major version, but no PTX that is newer than itself. */
    static @Nullable String whyNot(int version, @Nullable Target target, int driverVersion) {
        if (version / 1000 < OLDEST_MAJOR) {
            return "is too old";
        }
        if (target == null) {
            return "no longer supports the GPU";
        }
        if (version / 1000 > driverVersion / 1000) {
            return "needs a newer driver";
        }
        return target.isPtx() && version > driverVersion
                ? "does not know the GPU, and its PTX needs a newer driver"
                : null;
    }

    /** Such as 12.4 for 12040. */
    public static String versionText(int version) {
        return version / 1000 + "." + version % 1000 / 10;
    }

    @Override
    public String identity() {
        return String.join(
                " ",
                Stream.concat(Stream.of("" + nvrtc.version(), "" + target), Nvrtc.LANGUAGE.stream())
                        .toList());
    }

    @Override
    public byte[] compile(KernelSource source) {
        return nvrtc.compile(source, target);
    }

    @Override
    public String toString() {
        return nvrtc + " for " + target;
    }
}
