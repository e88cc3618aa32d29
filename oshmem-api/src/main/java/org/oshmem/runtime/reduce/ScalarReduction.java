package org.oshmem.runtime.reduce;

import java.nio.ByteOrder;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.spi.Words;

/**
 * Reduces one element at a time, straight from the members' words. For a few elements that is faster than the copies
 * which an accumulator makes for its vector loops. Integers are sign-extended to longs, which keeps their unsigned
 * order too, and floats are widened to doubles.
 */
public final class ScalarReduction {
    /** Beyond this, the vector loops are faster. */
    private static final int MAX_COUNT = 8;

    /** Which half of a word holds the 32-bit element that comes first. */
    private static final int FIRST_HALF = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? 0 : 1;

    private ScalarReduction() {}

    /** Whether it serves a reduction that has passed {@link Accumulators#whyNot}. */
    public static boolean serves(Op op, ElementType<?> type, long count) {
        return count <= MAX_COUNT && type.bytes() >= Integer.BYTES && op != Op.AVG && op != Op.COMPLEX_PROD;
    }

    /** Returns the bits of one element of the result. Those of a NaN are always the same. */
    @OutOfLine
    public static long reduce(Op op, ElementType<?> type, Words[] parts, int members, int index, int element) {
        boolean isWide = type.bytes() == Long.BYTES;
        int word = index + (isWide ? element : element >> 1);
        int shift = ((element ^ FIRST_HALF) & 1) * Integer.SIZE;
        long result = 0;
        for (int member = 0; member < members; member++) {
            long theirs = parts[member].get(word);
            theirs = isWide ? theirs : (int) (theirs >> shift);
            result = member == 0 ? theirs : combine(op, type, result, theirs);
        }
        if (type == ElementType.DOUBLE) {
            return Double.doubleToLongBits(Double.longBitsToDouble(result));
        }
        return type == ElementType.FLOAT ? Float.floatToIntBits(Float.intBitsToFloat((int) result)) : result;
    }

    @OutOfLine
    private static long combine(Op op, ElementType<?> type, long a, long b) {
        if (type == ElementType.DOUBLE) {
            return Double.doubleToRawLongBits(
                    combineFloating(op, Double.longBitsToDouble(a), Double.longBitsToDouble(b)));
        } else if (type == ElementType.FLOAT) {
            // A double has over twice the digits of a float, so rounding twice gives what float arithmetic does.
            return Float.floatToRawIntBits(
                    (float) combineFloating(op, Float.intBitsToFloat((int) a), Float.intBitsToFloat((int) b)));
        }
        return combineIntegers(op, a, b);
    }

    private static double combineFloating(Op op, double a, double b) {
        return op == Op.SUM ? a + b : op == Op.MAX ? Math.max(a, b) : op == Op.MIN ? Math.min(a, b) : a * b;
    }

    private static long combineIntegers(Op op, long a, long b) {
        if (op == Op.SUM) {
            return a + b;
        } else if (op == Op.MAX) {
            return Math.max(a, b);
        } else if (op == Op.MIN) {
            return Math.min(a, b);
        } else if (op == Op.PROD) {
            return a * b;
        } else if (op == Op.MAX_UNSIGNED) {
            return Long.compareUnsigned(a, b) > 0 ? a : b;
        } else if (op == Op.MIN_UNSIGNED) {
            return Long.compareUnsigned(a, b) < 0 ? a : b;
        }
        return op == Op.AND ? a & b : op == Op.OR ? a | b : a ^ b;
    }
}
