package org.oshmem.tools.pe;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.BitSet;
import org.oshmem.ShmemException;
import org.oshmem.runtime.util.CpuLists;

/** Binds threads to CPUs, on Linux. The threads and processes that a bound thread starts inherit its CPUs. */
public final class Affinity {
    @SuppressWarnings("restricted")
    private static final MethodHandle SCHED_SETAFFINITY = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("sched_setaffinity"),
                    FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS));

    private static final int THIS_THREAD = 0;

    private Affinity() {}

    public static void bindThisThread(BitSet cpus) {
        int status;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocateFrom(JAVA_LONG, cpus.toLongArray());
            status = (int) SCHED_SETAFFINITY.invokeExact(THIS_THREAD, mask.byteSize(), mask);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable checked) {
            throw new AssertionError(checked);
        }
        if (status != 0) {
            throw new ShmemException("the system refuses to bind a thread to the CPUs " + CpuLists.format(cpus)
                    + "; use --bind-to none.");
        }
    }
}
