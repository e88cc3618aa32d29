package org.oshmem.runtime.message;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.Operands;

/** Finds the sends of a host group whose data one of its receives could overwrite. Each message must be a whole span. */
final class OverwrittenSends {
    /** Up to this many messages, comparing every pair is quicker than sorting, and allocates nothing. */
    private static final int FEW = 16;

    private OverwrittenSends() {}

    /**
     * Returns the positions of those sends, or null if there are none. For native memory the answer is exact.
     * In a large group it may include a send from a Java array that is in fact safe.
     */
    static @Nullable BitSet among(Message[] messages, int size) {
        return size <= FEW ? byPairs(messages, size) : bySorting(messages, size);
    }

    @OutOfLine
    private static @Nullable BitSet byPairs(Message[] messages, int size) {
        BitSet found = null;
        for (int send = 0; send < size; send++) {
            Message sent = messages[send];
            for (int i = sent.isSend() ? 0 : size; i < size; i++) {
                Message other = messages[i];
                if (!other.isSend() && Operands.overlap(sent.span(), sent.count(), other.span(), other.count())) {
                    found = with(found, send);
                }
            }
        }
        return found;
    }

    /** A range meets a receive if more receives start before its end than end at or before its start. */
    private static @Nullable BitSet bySorting(Message[] messages, int size) {
        long[] starts = new long[size];
        long[] ends = new long[size];
        int receives = 0;
        for (int i = 0; i < size; i++) {
            AbstractSpan<?> dest = messages[i].span();
            if (!messages[i].isSend() && dest.length > 0) {
                starts[receives] = position(dest);
                ends[receives] = starts[receives] + (dest.length << dest.shift);
                receives++;
            }
        }
        Arrays.sort(starts, 0, receives);
        Arrays.sort(ends, 0, receives);
        BitSet found = null;
        for (int i = 0; receives > 0 && i < size; i++) {
            AbstractSpan<?> source = messages[i].span();
            if (messages[i].isSend() && source.length > 0) {
                long start = position(source);
                long end = start + (source.length << source.shift);
                if (hidesItsArray(source)
                        || countBelow(starts, receives, end) > countBelow(ends, receives, start + 1)) {
                    found = with(found, i);
                }
            }
        }
        return found;
    }

    private static boolean isOfJavaArray(AbstractSpan<?> span) {
        return !span.elements.isNative();
    }

    private static boolean hidesItsArray(AbstractSpan<?> span) {
        return isOfJavaArray(span) && span.elements.isReadOnly();
    }

    /** An address. A Java array has none, so it gets a range of negative numbers, which its identity chooses. */
    private static long position(AbstractSpan<?> span) {
        long base = isOfJavaArray(span)
                ? Long.MIN_VALUE
                        + ((long) System.identityHashCode(
                                        span.elements.heapBase().orElse(null))
                                << 31)
                : 0;
        return base + span.address;
    }

    private static int countBelow(long[] sorted, int length, long limit) {
        int low = 0;
        for (int high = length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (sorted[middle] < limit) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static BitSet with(@Nullable BitSet found, int send) {
        BitSet all = found != null ? found : new BitSet();
        all.set(send);
        return all;
    }
}
