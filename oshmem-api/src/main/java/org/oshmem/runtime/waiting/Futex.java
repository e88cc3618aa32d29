package org.oshmem.runtime.waiting;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Linux's futex, by which one process wakes another through 32 bits of memory that both map. The kernel checks the
 * address, so memory that has been unmapped meanwhile does no harm.
 */
final class Futex {
    private static final long WAIT = 0;
    private static final long WAKE = 1;

    /** The number of the system call. On these processors a variadic function takes integers as any other does. */
    private static final long NUMBER = switch (System.getProperty("os.arch", "")) {
        case "amd64" -> 202;
        case "aarch64", "riscv64" -> 98;
        default -> -1;
    };

    private final MethodHandle syscall;
    private final MemorySegment timeout = Arena.ofAuto().allocate(JAVA_LONG, 2);

    private Futex(MethodHandle syscall) {
        this.syscall = syscall;
    }

    /** Returns null if this JVM cannot make the call. The first time, it takes tens of milliseconds. */
    @SuppressWarnings("restricted")
    static @Nullable Futex link() {
        if (NUMBER < 0
                || !"Linux".equals(System.getProperty("os.name"))
                || !Futex.class.getModule().isNativeAccessEnabled()) {
            return null;
        }
        Linker linker = Linker.nativeLinker();
        MemorySegment function = linker.defaultLookup().find("syscall").orElse(null);
        return function == null
                ? null
                : new Futex(linker.downcallHandle(
                        function,
                        FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG)));
    }

    /** Sleeps for at most that long, unless the word has another value. Only one thread may use it. */
    void await(long address, int value, long nanos) {
        long second = TimeUnit.SECONDS.toNanos(1);
        timeout.setAtIndex(JAVA_LONG, 0, nanos / second);
        timeout.setAtIndex(JAVA_LONG, 1, nanos % second);
        try {
            call(address, WAIT, Integer.toUnsignedLong(value), timeout.address());
        } finally {
            Reference.reachabilityFence(timeout);
        }
    }

    void wake(long address) {
        call(address, WAKE, 1, 0);
    }

    private void call(long address, long operation, long value, long timeoutAddress) {
        try {
            long _ = (long) syscall.invokeExact(NUMBER, address, operation, value, timeoutAddress);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable checked) {
            throw new AssertionError(checked);
        }
    }
}
