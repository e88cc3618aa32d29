package org.oshmem.spml.ucx.binding;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Collections;

/**
 * Calls C functions whose arguments are all integers or pointers, at a fraction of JNA's cost. The caller must cast a
 * result that is narrower than a long. Native memory is read through {@link #MEMORY}, with addresses as offsets.
 */
@SuppressWarnings("restricted")
public final class Calls {
    public static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    // A C function ignores extra arguments, so one handle, which is costly to make, serves every function.
    private static final MethodHandle SEVEN = Linker.nativeLinker().downcallHandle(shape(7));

    private Calls() {}

    static FunctionDescriptor shape(int arguments) {
        return FunctionDescriptor.of(
                JAVA_LONG, Collections.nCopies(arguments, JAVA_LONG).toArray(MemoryLayout[]::new));
    }

    public static long call(MemorySegment function, long a) {
        return call(function, a, 0, 0, 0, 0, 0);
    }

    public static long call(MemorySegment function, long a, long b) {
        return call(function, a, b, 0, 0, 0, 0);
    }

    public static long call(MemorySegment function, long a, long b, long c) {
        return call(function, a, b, c, 0, 0, 0);
    }

    public static long call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        return call(function, a, b, c, d, e, f, 0);
    }

    public static long call(MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
        try {
            return (long) SEVEN.invokeExact(function, a, b, c, d, e, f, g);
        } catch (Throwable t) {
            throw new LinkageError("a native call failed", t);
        }
    }

    /** A callback from C. It must not throw: an exception in an upcall ends the JVM. */
    public interface Callback {
        long call(long a, long b, long c, long d, long e, long f);
    }

    public static long pointerTo(Callback callback, Arena arena) {
        try {
            MethodHandle target = MethodHandles.lookup().findVirtual(Callback.class, "call", shape(6).toMethodType());
            return Linker.nativeLinker()
                    .upcallStub(target.bindTo(callback), shape(6), arena)
                    .address();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Callback has no call", e);
        }
    }
}
