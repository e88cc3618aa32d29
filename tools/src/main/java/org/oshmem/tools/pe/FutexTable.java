package org.oshmem.tools.pe;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Linux keeps a process's sleeping threads in a hash table, which recent kernels size by the CPUs. With a thousand threads
 * on a few CPUs, every wake-up then walks a long chain.
 */
final class FutexTable {
    private static final int MIN_PES = 128;
    private static final int PR_FUTEX_HASH = 78;
    private static final long PR_FUTEX_HASH_SET_SLOTS = 1;

    private FutexTable() {}

    /** Makes room for so many PEs as threads. An older kernel refuses, and has a table for all processes. */
    @SuppressWarnings("restricted")
    static void sizeFor(int nPes) {
        MemorySegment function = nPes < MIN_PES
                ? null
                : Linker.nativeLinker().defaultLookup().find("prctl").orElse(null);
        if (function == null) {
            return;
        }
        MethodHandle prctl = Linker.nativeLinker()
                .downcallHandle(
                        function,
                        FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                        Linker.Option.firstVariadicArg(1));
        try {
            long slots = 8L * Integer.highestOneBit(nPes); // it must be a power of two
            int _ = (int) prctl.invokeExact(PR_FUTEX_HASH, PR_FUTEX_HASH_SET_SLOTS, slots, 0L, 0L);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable checked) {
            throw new AssertionError(checked);
        }
    }
}
