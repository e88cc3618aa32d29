package org.oshmem.runtime.reduce;

import org.oshmem.jvm.OutOfLine;
import org.oshmem.spi.Accumulator;

/**
 * Gives every NaN in a result the same bits. The processor passes on the sign and payload of one operand, and the JIT
 * may swap operands, so two members that do the same sum can get different NaNs.
 *
 * <p>NaNs are rare, so what counts is how fast a block is shown to have none. Adding its values up shows that. The JIT
 * vectorises neither a comparison nor a floating-point sum into one variable, but it does vectorise adding the
 * quarters of an array into an array of another type, which cannot be the same one.
 */
final class NaNs {
    /** Below this, a vector loop costs more to start than it saves. */
    private static final int MIN_VECTOR_COUNT = 256;

    private final float[] floats = new float[Accumulator.BLOCK / 4];
    private final double[] doubles = new double[Accumulator.BLOCK / 4];

    @OutOfLine
    void makeCanonical(double[] values, int count) {
        if (Double.isNaN(count == 1 ? values[0] : total(values, count))) {
            for (int i = 0; i < count; i++) {
                if (Double.isNaN(values[i])) {
                    values[i] = Double.NaN;
                }
            }
        }
    }

    /** A rough sum. It is NaN if any value is, and not finite if any value is not; but it may also be so otherwise. */
    @OutOfLine
    double total(double[] values, int count) {
        double total = 0;
        int i = 0;
        if (count >= MIN_VECTOR_COUNT) {
            int quarter = count / 4;
            fold(values, quarter, floats);
            total = total(floats, quarter);
            i = 4 * quarter;
        }
        for (; i < count - 3; i += 4) {
            total += (values[i] + values[i + 1]) + (values[i + 2] + values[i + 3]);
        }
        for (; i < count; i++) {
            total += values[i];
        }
        return total;
    }

    private static void fold(double[] from, int quarter, float[] into) {
        for (int i = 0; i < quarter; i++) {
            into[i] = (float) ((from[i] + from[i + quarter]) + (from[i + 2 * quarter] + from[i + 3 * quarter]));
        }
    }

    @OutOfLine
    void makeCanonical(float[] values, int count) {
        if (Float.isNaN(count == 1 ? values[0] : total(values, count))) {
            for (int i = 0; i < count; i++) {
                if (Float.isNaN(values[i])) {
                    values[i] = Float.NaN;
                }
            }
        }
    }

    /** A rough sum. It is NaN if any value is, and not finite if any value is not; but it may also be so otherwise. */
    @OutOfLine
    float total(float[] values, int count) {
        float total = 0;
        int i = 0;
        if (count >= MIN_VECTOR_COUNT) {
            int quarter = count / 4;
            fold(values, quarter, doubles);
            total = (float) total(doubles, quarter);
            i = 4 * quarter;
        }
        for (; i < count - 3; i += 4) {
            total += (values[i] + values[i + 1]) + (values[i + 2] + values[i + 3]);
        }
        for (; i < count; i++) {
            total += values[i];
        }
        return total;
    }

    private static void fold(float[] from, int quarter, double[] into) {
        for (int i = 0; i < quarter; i++) {
            into[i] = (from[i] + from[i + quarter]) + (from[i + 2 * quarter] + from[i + 3 * quarter]);
        }
    }
}
