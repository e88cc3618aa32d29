package org.oshmem.testkit.model;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.oshmem.ElementType;
import org.oshmem.Op;

/** Reductions one element at a time, and data on which the order of a floating-point sum makes no difference. */
public record Reduction(ElementType<?> type, Op op) {
    private static final List<Op> FLOATING = List.of(Op.SUM, Op.PROD, Op.MIN, Op.MAX, Op.AVG, Op.COMPLEX_PROD);
    private static final List<Op> INTEGRAL =
            List.of(Op.SUM, Op.PROD, Op.MIN, Op.MAX, Op.AVG, Op.MIN_UNSIGNED, Op.MAX_UNSIGNED, Op.AND, Op.OR, Op.XOR);

    /** Every pair of a type and an operation. */
    public static List<Reduction> all() {
        List<Reduction> all = new ArrayList<>();
        for (ElementType<?> type : Bytes.TYPES) {
            (type == ElementType.FLOAT || type == ElementType.DOUBLE ? FLOATING : INTEGRAL)
                    .forEach(op -> all.add(new Reduction(type, op)));
        }
        FLOATING.forEach(op -> all.addAll(
                List.of(new Reduction(ElementType.SHORT, op.fp16()), new Reduction(ElementType.SHORT, op.bf16()))));
        return all;
    }

    /** Itself, or the sum in place of an average, which a scan does not have. */
    Reduction forScan() {
        Op sum = op == op.fp16() ? Op.SUM.fp16() : op == op.bf16() ? Op.SUM.bf16() : Op.SUM;
        return op.plain() == Op.AVG ? new Reduction(type, sum) : this;
    }

    private boolean isFloating() {
        return op != op.plain() || type == ElementType.FLOAT || type == ElementType.DOUBLE;
    }

    private static ByteBuffer wrap(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }

    private long bits(byte[] bytes, int i) {
        return switch (type.bytes()) {
            case 1 -> bytes[i];
            case 2 -> wrap(bytes).getShort(2 * i);
            case 4 -> wrap(bytes).getInt(4 * i);
            default -> wrap(bytes).getLong(8 * i);
        };
    }

    private void setBits(byte[] bytes, int i, long bits) {
        System.arraycopy(wrap(new byte[8]).putLong(bits).array(), 0, bytes, i * type.bytes(), type.bytes());
    }

    private double value(byte[] bytes, int i) {
        long bits = bits(bytes, i);
        return op == op.fp16()
                ? Float.float16ToFloat((short) bits)
                : op == op.bf16()
                        ? Float.intBitsToFloat((int) bits << 16)
                        : type.bytes() == 4 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    private void setValue(byte[] bytes, int i, double value) {
        double unit = Math.scalb(1.0, Math.getExponent(value) - 7); // bfloat16 keeps 8 bits
        long bits = op == op.fp16()
                ? Float.floatToFloat16((float) value)
                : op == op.bf16()
                        ? Float.floatToIntBits((float) (value == 0 ? value : Math.rint(value / unit) * unit)) >> 16
                        : type.bytes() == 4 ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
        setBits(bytes, i, bits);
    }

    byte[] input(long seed, int pe, int count) {
        byte[] bytes = Bytes.random(seed, pe, count * type.bytes());
        boolean multiplies = op.plain() == Op.PROD || op.plain() == Op.COMPLEX_PROD;
        for (int i = 0; i < count; i++) {
            long random = bits(bytes, i);
            if (isFloating()) {
                // Sums pass what half precision holds exactly, so that rounding on the way would show.
                setValue(bytes, i, (random < 0 ? -1 : 1) * (1 + Math.floorMod(random, multiplies ? 3 : 2000)));
            } else if (op == Op.AVG) {
                setBits(bytes, i, random >> 4);
            }
        }
        return bytes;
    }

    /** Negative zero made positive: its sign does depend on the order of a complex product. */
    byte[] canonical(byte[] bytes, int from, int count) {
        for (int i = from; op.plain() == Op.COMPLEX_PROD && i < from + count; i++) {
            setValue(bytes, i, value(bytes, i) + 0.0);
        }
        return bytes;
    }

    /** Folds elements {@code first} to {@code first + count - 1} of the inputs; zeros if there is none. */
    byte[] fold(List<byte[]> inputs, int first, int count) {
        byte[] result = new byte[count * type.bytes()];
        for (int i = 0; i < count && !inputs.isEmpty(); i++) {
            int at = first + i;
            if (op.plain() == Op.COMPLEX_PROD) {
                double[] z = inputs.stream()
                        .map(in -> new double[] {value(in, at & -2), value(in, at | 1)})
                        .reduce((a, b) -> new double[] {a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]})
                        .orElseThrow();
                setValue(result, i, z[i % 2] + 0.0);
            } else if (isFloating()) {
                double folded = inputs.stream()
                        .mapToDouble(in -> value(in, at))
                        .reduce(this::apply)
                        .orElseThrow();
                setValue(result, i, op.plain() == Op.AVG ? folded / inputs.size() : folded);
            } else {
                long folded = inputs.stream()
                        .mapToLong(in -> bits(in, at))
                        .reduce(this::applyToBits)
                        .orElseThrow();
                setBits(result, i, op == Op.AVG ? folded / inputs.size() : folded);
            }
        }
        return result;
    }

    private double apply(double a, double b) {
        return op.plain() == Op.PROD
                ? a * b
                : op.plain() == Op.MIN ? Math.min(a, b) : op.plain() == Op.MAX ? Math.max(a, b) : a + b;
    }

    private long applyToBits(long a, long b) {
        return switch (op.toString()) {
            case "PROD" -> a * b;
            case "MIN" -> Math.min(a, b);
            case "MAX" -> Math.max(a, b);
            case "MIN_UNSIGNED" -> Long.compareUnsigned(a, b) < 0 ? a : b;
            case "MAX_UNSIGNED" -> Long.compareUnsigned(a, b) > 0 ? a : b;
            case "AND" -> a & b;
            case "OR" -> a | b;
            case "XOR" -> a ^ b;
            default -> a + b;
        };
    }
}
