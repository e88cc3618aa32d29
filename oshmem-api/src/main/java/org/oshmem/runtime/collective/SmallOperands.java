package org.oshmem.runtime.collective;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.oshmem.Op;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.reduce.ScalarReduction;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Words;

/** Moves a small call's data between its arrays and an algorithm's words, without segments where it can. */
final class SmallOperands {
    /** Up to this many bytes, copying word by word is as fast as a bulk copy, and far less to compile. */
    private static final long MAX_WORD_COPY = 128;

    /** The bits that an offset may have if it is a whole number of words, and within reach of an array's. */
    private static final long WORD_OFFSETS = Long.highestOneBit(SymmetricArray.MAX_WORDS_START) - Long.BYTES;

    private SmallOperands() {}

    @OutOfLine
    static void read(AbstractSpan<?> source, long from, Words into, int index, long bytes) {
        if (source instanceof SymmetricArray<?> array
                && array.words != null
                && bytes <= MAX_WORD_COPY
                && (from & ~WORD_OFFSETS) == 0) {
            // A block ends on a cache line, so its last word can be read whole.
            copy(into, index, array.words, array.firstWord + (int) (from >> 3), bytes);
        } else {
            Segments.copy(into.segment(), (long) index * Long.BYTES, source.elements, from, bytes);
        }
    }

    @OutOfLine
    static void write(AbstractSpan<?> dest, long to, Words from, int index, long bytes) {
        if (dest instanceof SymmetricArray<?> array
                && array.words != null
                && bytes <= MAX_WORD_COPY
                && ((to | bytes) & ~WORD_OFFSETS) == 0) {
            copy(array.words, array.firstWord + (int) (to >> 3), from, index, bytes);
        } else {
            Segments.copy(dest.elements, to, from.segment(), (long) index * Long.BYTES, bytes);
        }
    }

    @OutOfLine
    private static void copy(Words into, int to, Words words, int from, long bytes) {
        for (int i = 0; i * Long.BYTES < (int) bytes; i++) {
            into.set(to + i, words.get(from + i));
        }
    }

    @OutOfLine
    static boolean tryReduce(Op op, AbstractSpan<?> dest, long count, Words[] parts, int members, int index) {
        if (!(dest instanceof SymmetricArray<?> array)
                || array.words == null
                || !ScalarReduction.serves(op, array.type, count)) {
            return false;
        }
        for (int i = 0; i < (int) count; i++) {
            long bits = ScalarReduction.reduce(op, array.type, parts, members, index, i);
            if (array.type.bytes() == Long.BYTES) {
                array.words.set(array.firstWord + i, bits);
            } else {
                setInt(array.elements, i, (int) bits);
            }
        }
        return true;
    }

    @OutOfLine
    private static void setInt(MemorySegment elements, int index, int bits) {
        Segments.offHeap(elements).setAtIndex(JAVA_INT_UNALIGNED, index, bits);
    }
}
