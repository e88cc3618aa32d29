package org.oshmem.spml.cuda.compile;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oshmem.ShmemException;

/** NVIDIA's run-time compiler. It needs no GPU. */
public final class Nvrtc {
    /** The options that choose the language. Without the second, generic lambdas do not compile. */
    static final List<String> LANGUAGE = List.of("--std=c++17", "--device-as-default-execution-space");

    private static final List<String> FILES = List.of("libnvrtc.so.13", "libnvrtc.so.12");

    /** {@code RTLD_LAZY} without {@code RTLD_GLOBAL}, since two versions may be loaded. */
    private static final Map<String, Integer> PRIVATE = Map.of(Library.OPTION_OPEN_FLAGS, 1);

    private final NativeLibrary library;
    private final int version;

    private Nvrtc(NativeLibrary library) {
        this.library = library;
        int[] major = new int[1];
        int[] minor = new int[1];
        check("nvrtcVersion", major, minor);
        this.version = 1000 * major[0] + 10 * minor[0];
    }

    /** Loads {@code file}, or the first that it finds if that is empty. */
    public static Nvrtc load(String file) {
        Iterator<Nvrtc> found = installed(file).iterator();
        if (!found.hasNext()) {
            throw notFound();
        }
        return found.next();
    }

    /** {@code file}, or all that it finds if that is empty. Each is loaded only when the iteration comes to it. */
    static Iterable<Nvrtc> installed(String file) {
        return () -> (file.isEmpty() ? usualPlaces() : List.of(file))
                .stream()
                        .<Nvrtc>mapMulti((candidate, found) -> {
                            try {
                                found.accept(new Nvrtc(NativeLibrary.getInstance(candidate, PRIVATE)));
                            } catch (UnsatisfiedLinkError e) {
                                if (!file.isEmpty()) {
                                    throw new ShmemException("spml_cuda_nvrtc: cannot load " + file, e);
                                }
                            }
                        })
                        .iterator();
    }

    static ShmemException notFound() {
        return new ShmemException(
                "NVRTC (" + String.join(" or ", FILES)
                        + ") was not found; install the CUDA toolkit or conda-forge's cuda-nvrtc, then set CUDA_HOME or spml_cuda_nvrtc");
    }

    private static List<String> usualPlaces() {
        List<String> places = new ArrayList<>();
        Stream.of(
                        System.getenv("CUDA_HOME"),
                        System.getenv("CUDA_PATH"),
                        System.getenv("CONDA_PREFIX"),
                        "/usr/local/cuda")
                .filter(Objects::nonNull)
                .flatMap(root -> Stream.of(Path.of(root, "lib64"), Path.of(root, "lib")))
                .flatMap(folder -> FILES.stream().map(folder::resolve))
                .filter(Files::exists)
                .forEach(path -> places.add(path.toAbsolutePath().toString()));
        places.addAll(FILES);
        return places;
    }

    /** In the driver's form, such as 12040 for 12.4. */
    int version() {
        return version;
    }

    /** The compute capabilities, such as 90, for which it can compile. */
    List<Integer> architectures() {
        if (version < 11020) {
            return List.of(); // it cannot be asked
        }
        int[] count = new int[1];
        check("nvrtcGetNumSupportedArchs", count);
        int[] all = new int[count[0]];
        check("nvrtcGetSupportedArchs", all);
        return IntStream.of(all).boxed().toList();
    }

    @Override
    public String toString() {
        File file = library.getFile();
        return "NVRTC " + Toolchain.versionText(version) + " (" + (file == null ? library.getName() : file) + ")";
    }

    /** Compiles to machine code for a compute capability such as 90. */
    public byte[] compile(KernelSource source, int architecture) {
        return compile(source, new Toolchain.Target(architecture, false));
    }

    /** PTX ends in a NUL. */
    byte[] compile(KernelSource source, Toolchain.Target target) {
        long[] program = new long[1];
        check(
                "nvrtcCreateProgram",
                program,
                source.text(),
                source.name(),
                source.headers().size(),
                source.headers().values().toArray(String[]::new),
                source.headers().keySet().toArray(String[]::new));
        try {
            String[] options = Stream.of(Stream.of("--gpu-architecture=" + target), LANGUAGE.stream(), includeOptions())
                    .flatMap(group -> group)
                    .toArray(String[]::new);
            if (call("nvrtcCompileProgram", program[0], options.length, options) != 0) {
                throw new ShmemException(source.name() + " does not compile for " + target + ":\n"
                        + Native.toString(output("ProgramLog", program[0])));
            }
            return output(target.isPtx() ? "PTX" : "CUBIN", program[0]);
        } finally {
            call("nvrtcDestroyProgram", program);
        }
    }

    /** For the toolkit's own headers, such as {@code cuda_fp16.h}, if they lie beside the library. */
    private Stream<String> includeOptions() {
        File file = library.getFile();
        return Stream.ofNullable(file)
                .map(found -> requireNonNull(found.toPath().toAbsolutePath().getParent()))
                .flatMap(lib -> Stream.of(
                                "../include", "../targets/x86_64-linux/include", "../targets/sbsa-linux/include")
                        .map(lib::resolve))
                .filter(folder -> Files.exists(folder.resolve("cuda_fp16.h")))
                .flatMap(folder -> Stream.of("-I" + folder, "-I" + folder.resolve("cccl")));
    }

    private byte[] output(String what, long program) {
        long[] size = new long[1];
        check("nvrtcGet" + what + "Size", program, size);
        byte[] bytes = new byte[Math.toIntExact(size[0])];
        check("nvrtcGet" + what, program, bytes);
        return bytes;
    }

    private int call(String function, Object... arguments) {
        return library.getFunction(function).invokeInt(arguments);
    }

    private void check(String function, Object... arguments) {
        int status = call(function, arguments);
        if (status != 0) {
            throw new ShmemException(function + " failed: "
                    + library.getFunction("nvrtcGetErrorString").invokeString(new Object[] {status}, false));
        }
    }
}
