package org.oshmem.scoll.nccl;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/** Finds NCCL's library, and binds {@link Nccl} to it. A JVM can have only one. */
final class Installation {
    private static final String FILE = "libnccl.so.2";

    /** Older releases keep an unfinished call's state in its thread, where another thread's abort cannot safely reach it. */
    private static final int OLDEST = 22703;

    private static @Nullable NativeLibrary bound;
    private static boolean isOwnHost;

    private Installation() {}

    /** Loads {@code file}, or the first that it finds if that is empty. Returns its version and name, for the user. */
    static synchronized String load(String file) {
        NativeLibrary library = find(file);
        try {
            Function getVersion = library.getFunction("ncclGetVersion");
            if (bound != null && !bound.getFunction("ncclGetVersion").equals(getVersion)) {
                throw new ShmemException("this JVM has loaded NCCL from " + fileOf(bound) + " already");
            }
            int[] version = new int[1];
            getVersion.invokeInt(new Object[] {version});
            String found = "NCCL " + nameOf(version[0]) + " (" + fileOf(library) + ")";
            if (version[0] < OLDEST) {
                throw new ShmemException(found + " is too old; install " + nameOf(OLDEST) + " or later");
            }
            if ("1".equals(System.getenv("NCCL_COMM_BLOCKING"))) {
                throw new ShmemException(found + " could not be aborted if the job failed; unset NCCL_COMM_BLOCKING");
            }
            if (bound == null) {
                Native.register(Nccl.class, library);
                bound = library;
                // In a graph NCCL would register the arrays, which all members must then do. Ours need not all capture.
                setVariable("NCCL_GRAPH_REGISTER", "0", false);
            }
            return found;
        } catch (LinkageError e) {
            throw new ShmemException(fileOf(library) + " cannot be used as NCCL: " + e.getMessage(), e);
        }
    }

    private static String fileOf(NativeLibrary library) {
        return Objects.toString(library.getFile(), FILE);
    }

    private static NativeLibrary find(String file) {
        for (String candidate : file.isEmpty() ? usualPlaces() : List.of(file)) {
            try {
                return NativeLibrary.getInstance(candidate);
            } catch (LinkageError e) {
                if (!file.isEmpty()) {
                    throw new ShmemException("scoll_nccl_library: cannot load " + file, e);
                }
            }
        }
        throw new ShmemException("NCCL (" + FILE + ") was not found; GPUs on several hosts are faster with it."
                + " Install it, for example as conda-forge's nccl, then set CUDA_HOME or scoll_nccl_library");
    }

    private static List<String> usualPlaces() {
        Stream<String> installed = Stream.of(
                        System.getenv("CUDA_HOME"),
                        System.getenv("CUDA_PATH"),
                        System.getenv("CONDA_PREFIX"),
                        "/usr/local/cuda")
                .filter(Objects::nonNull)
                .flatMap(root -> Stream.of(Path.of(root, "lib64", FILE), Path.of(root, "lib", FILE)))
                .filter(Files::exists)
                .map(path -> path.toAbsolutePath().toString());
        return Stream.concat(installed, Stream.of(FILE)).toList();
    }

    /** Up to 2.8, the minor number had one digit. */
    private static String nameOf(int version) {
        int major = version < 10_000 ? 1000 : 10_000;
        return version / major + "." + version % major / 100 + "." + version % 100;
    }

    /** Makes NCCL take this process for a host of its own. NCCL reads that once, when it is first used. */
    static synchronized void pretendOwnHost() {
        if (!isOwnHost) {
            isOwnHost = true;
            setVariable("NCCL_HOSTID", "oshmem-" + ProcessHandle.current().pid() + "-" + System.nanoTime(), true);
        }
    }

    private static void setVariable(String name, String value, boolean replaces) {
        NativeLibrary.getProcess().getFunction("setenv").invokeInt(new Object[] {name, value, replaces ? 1 : 0});
    }
}
