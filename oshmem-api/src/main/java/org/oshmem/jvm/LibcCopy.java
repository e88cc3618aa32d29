package org.oshmem.jvm;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Large copies by the C library, which is faster than the JVM on some processors, and can be made to stream: to use
 * stores that bypass the caches. glibc streams from a size that a tunable sets. The launcher sets that low, so the size
 * of the pieces decides for each copy.
 */
public final class LibcCopy {
    /** Below this, the call costs more than it saves. */
    public static final long MIN_BYTES = 32 << 10;

    public static final String TUNABLES = "GLIBC_TUNABLES";
    public static final String STREAMING_TUNABLE = "glibc.cpu.x86_non_temporal_threshold";

    /** What the launcher adds to {@link #TUNABLES}. */
    public static final String STREAM_FROM_192_KIB = STREAMING_TUNABLE + "=0x30000";

    private static final long CACHED_PIECE_BYTES = 128 << 10;

    /** No core's own cache holds a longer copy. From here on the JVM streams, if the processor has AVX-512. */
    private static final long MAX_CACHED_BYTES = 5 << 19;

    /** Linking takes tens of milliseconds, which a job wins back only if it copies at least this much. */
    public static final long BYTES_BEFORE_LINKING = 1L << 30;

    /** Races on it do no harm. */
    private static long bytesDeclined;

    // A copy counts itself and then reads the suspensions, and suspend() does the reverse, so one sees the other.
    private static final AtomicInteger COPIES = new AtomicInteger();
    private static final AtomicInteger SUSPENSIONS = new AtomicInteger();

    private static final class Linked {
        static final boolean CAN_STREAM =
                (":" + System.getenv(TUNABLES) + ":").contains(":" + STREAM_FROM_192_KIB + ":");

        /** memmove ignores the two segments at the end. Passing them keeps their arenas open during the call. */
        @SuppressWarnings("restricted")
        static final MethodHandle MEMMOVE = Linker.nativeLinker()
                .downcallHandle(
                        Linker.nativeLinker().defaultLookup().findOrThrow("memmove"),
                        FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS, ADDRESS));
    }

    private LibcCopy() {}

    /**
     * Copies between two native segments, or returns false if the JVM should.
     *
     * @param streams whether dest will have left the caches before anybody reads it
     */
    @OutOfLine
    public static boolean tryCopy(
            MemorySegment dest, long destOffset, MemorySegment source, long sourceOffset, long bytes, boolean streams) {
        if (bytesDeclined < BYTES_BEFORE_LINKING) {
            bytesDeclined += bytes;
            return false;
        }
        // If a user's mapped file has shrunk, the JVM's copy throws, and the C library's would crash.
        if (!LibcCopy.class.getModule().isNativeAccessEnabled()
                || dest.isMapped()
                || source.isMapped()
                || dest.isReadOnly()) {
            return false;
        }
        long to = dest.address() + Objects.checkFromIndexSize(destOffset, bytes, dest.byteSize());
        long from = source.address() + Objects.checkFromIndexSize(sourceOffset, bytes, source.byteSize());
        if (Math.abs(to - from) < bytes || (bytes > MAX_CACHED_BYTES && !Linked.CAN_STREAM)) {
            return false;
        }
        long piece = Linked.CAN_STREAM && !streams && bytes <= MAX_CACHED_BYTES ? CACHED_PIECE_BYTES : bytes;
        COPIES.incrementAndGet();
        try {
            if (SUSPENSIONS.get() != 0) {
                return false;
            }
            for (long done = 0; done < bytes; done += piece) {
                memmove(to + done, from + done, Math.min(piece, bytes - done), dest, source);
            }
            return true;
        } finally {
            COPIES.decrementAndGet();
        }
    }

    /**
     * Waits for the copies that are under way, and leaves new ones to the JVM while the action runs. It is for closing
     * an arena, which throws while such a copy holds it open.
     */
    public static void suspend(Runnable action) {
        SUSPENSIONS.incrementAndGet();
        try {
            while (COPIES.get() != 0) {
                LockSupport.parkNanos(1000);
            }
            action.run();
        } finally {
            SUSPENSIONS.decrementAndGet();
        }
    }

    @OutOfLine
    private static void memmove(long to, long from, long bytes, MemorySegment dest, MemorySegment source) {
        try {
            Linked.MEMMOVE.invokeExact(to, from, bytes, dest, source);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable checked) {
            throw new AssertionError(checked);
        }
    }
}
