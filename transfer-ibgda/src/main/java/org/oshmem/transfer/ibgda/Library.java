package org.oshmem.transfer.ibgda;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.oshmem.ShmemException;

/** One of rdma-core's shared libraries. It is called only for set-up, so the calls need not be fast. */
record Library(NativeLibrary functions) {
    /** JNA unloads a library that nothing refers to, even while that has threads or callbacks. */
    private static final Map<String, NativeLibrary> KEPT = new ConcurrentHashMap<>();

    static Library load(String file) {
        try {
            return new Library(KEPT.computeIfAbsent(file, NativeLibrary::getInstance));
        } catch (LinkageError e) {
            throw new ShmemException(
                    "it cannot load " + file + "; install rdma-core (Debian's libibverbs1 and ibverbs-providers)", e);
        }
    }

    static Library libc() {
        return new Library(NativeLibrary.getProcess());
    }

    /** Zeroed memory that is large enough for any struct of {@link VerbsH}. */
    static MemorySegment struct(Arena arena) {
        return arena.allocate(VerbsH.STRUCT_BYTES, Long.BYTES);
    }

    /** Whether this version of the library has that function. */
    boolean has(String function) {
        try {
            return functions.getFunction(function) != null;
        } catch (UnsatisfiedLinkError _) {
            return false;
        }
    }

    long call(String function, Object... arguments) {
        return functions.getFunction(function).invokeLong(arguments);
    }

    /** For a function that returns a pointer, or null and errno. */
    long make(String function, Object... arguments) {
        long made = call(function, arguments);
        if (made == 0) {
            throw failed(function, Native.getLastError());
        }
        return made;
    }

    /** For a function that returns 0, or an errno. */
    void run(String function, Object... arguments) {
        int status = (int) call(function, arguments);
        if (status != 0) {
            throw failed(function, status > 0 ? status : Native.getLastError());
        }
    }

    private static ShmemException failed(String function, int errno) {
        return new ShmemException(function + " failed: "
                + NativeLibrary.getProcess().getFunction("strerror").invokeString(new Object[] {errno}, false));
    }
}
