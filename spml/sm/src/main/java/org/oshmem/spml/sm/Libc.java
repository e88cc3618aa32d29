package org.oshmem.spml.sm;

import com.sun.jna.Function;
import com.sun.jna.LastErrorException;
import com.sun.jna.NativeLibrary;
import java.io.File;
import org.jspecify.annotations.Nullable;

/** The few calls of the C library that the JDK lacks. PEs that are threads load it only for huge pages. */
final class Libc {
    static final int MFD_CLOEXEC = 1;
    static final int O_RDWR = 2;
    static final int O_CLOEXEC = 02000000;
    static final int O_PATH = 010000000;
    static final int EPERM = 1;
    static final int ENOENT = 2;
    static final int EINTR = 4;
    static final int EACCES = 13;
    static final int PROT_NONE = 0;
    static final int PROT_READ_WRITE = 3;
    static final int MAP_SHARED = 1;
    static final int MAP_PRIVATE = 2;
    static final int MAP_FIXED = 0x10;
    static final int MAP_ANONYMOUS = 0x20;
    static final int MADV_HUGEPAGE = 14;
    static final int MADV_POPULATE_READ = 22;
    static final int MADV_POPULATE_WRITE = 23;
    static final int MADV_COLLAPSE = 25;

    private static final int EMFILE = 24;
    private static final int EFBIG = 27;
    private static final int RLIMIT_FSIZE = 1;
    private static final int RLIMIT_NOFILE = 7;

    private static final @Nullable String PROBLEM = bind();

    /** A holder, so that {@link #bind} can catch a failure to load JNA. */
    private static final class Symbols {
        static final NativeLibrary LIBRARY = NativeLibrary.getProcess();
    }

    private Libc() {}

    private static @Nullable String bind() {
        String system = System.getProperty("os.name", "");
        if (!system.equals("Linux")) {
            return "processes share memory through Linux's memfd, and this is " + system;
        }
        if (!new File("/proc/self/fd").isDirectory()) {
            return "processes share memory through /proc, which is not mounted";
        }
        try {
            Function _ = function("memfd_create");
            return null;
        } catch (LinkageError e) {
            return "JNA cannot bind the C library: " + e;
        }
    }

    static @Nullable String whyUnavailable() {
        return PROBLEM;
    }

    /** Describes an error. If a limit of the process caused it, it says which, and how to raise it. */
    static String explain(LastErrorException e) {
        return switch (e.getErrorCode()) {
            case EMFILE ->
                "this process has as many open files as ulimit -n allows, " + limit(RLIMIT_NOFILE)
                        + "; raise it, or close files";
            case EFBIG ->
                "shared memory is a file, and ulimit -f allows only " + limit(RLIMIT_FSIZE)
                        + " bytes; raise it, or run the PEs as threads";
            default -> String.valueOf(e.getMessage());
        };
    }

    private static long limit(int resource) {
        long[] softAndHard = new long[2];
        getrlimit(resource, softAndHard);
        return softAndHard[0];
    }

    /** Not JNA's direct mapping, which takes 40 ms of each PE's start to set up. No call here is frequent. */
    private static Function function(String name) {
        return Symbols.LIBRARY.getFunction(name);
    }

    private static Function throwing(String name) {
        return Symbols.LIBRARY.getFunction(name, Function.THROW_LAST_ERROR);
    }

    private static int getrlimit(int resource, long[] limits) {
        return function("getrlimit").invokeInt(new Object[] {resource, limits});
    }

    static long getrandom(byte[] buffer, long length, int flags) throws LastErrorException {
        return throwing("getrandom").invokeLong(new Object[] {buffer, length, flags});
    }

    static int open(String path, int flags) throws LastErrorException {
        return throwing("open").invokeInt(new Object[] {path, flags});
    }

    static int ftruncate(int fd, long length) throws LastErrorException {
        return throwing("ftruncate").invokeInt(new Object[] {fd, length});
    }

    static int memfd_create(String name, int flags) throws LastErrorException {
        return throwing("memfd_create").invokeInt(new Object[] {name, flags});
    }

    static int fchmod(int fd, int mode) {
        return function("fchmod").invokeInt(new Object[] {fd, mode});
    }

    static int fallocate(int fd, int mode, long offset, long length) throws LastErrorException {
        return throwing("fallocate").invokeInt(new Object[] {fd, mode, offset, length});
    }

    static int getpagesize() {
        return function("getpagesize").invokeInt(new Object[] {});
    }

    static long mmap(long address, long length, int protection, int flags, int fd, long offset)
            throws LastErrorException {
        return throwing("mmap").invokeLong(new Object[] {address, length, protection, flags, fd, offset});
    }

    static int munmap(long address, long length) {
        return function("munmap").invokeInt(new Object[] {address, length});
    }

    static int madvise(long address, long length, int advice) {
        return function("madvise").invokeInt(new Object[] {address, length, advice});
    }

    static int close(int fd) {
        return function("close").invokeInt(new Object[] {fd});
    }
}
