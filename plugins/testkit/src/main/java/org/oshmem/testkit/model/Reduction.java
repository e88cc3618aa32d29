package org.oshmem.testkit.model;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import org.oshmem.ElementType;
import org.oshmem.Op;

/**
 * Reductions one element at a time, and data on which the order of a floating-point sum makes no difference.
 *
 * @param isExtreme whether the data include {@link ExtremeValues}
 */
public record Reduction(ElementType<?> type, Op op, boolean isExtreme) {
    private static final List<Op> FLOATING = List.of(Op.SUM, Op.PROD, Op.MIN, Op.MAX, Op.AVG, Op.COMPLEX_PROD);
    private static final List<Op> INTEGRAL =
            List.of(Op.SUM, Op.PROD, Op.MIN, Op.MAX, Op.AVG, Op.MIN_UNSIGNED, Op.MAX_UNSIGNED, Op.AND, Op.OR, Op.XOR);
    private static final int LARGEST_SUMMAND = 2000;
    private static final VarHandle SHORTS = viewOfBytes(short[].class);
    private static final VarHandle INTS = viewOfBytes(int[].class);
    private static final VarHandle LONGS = viewOfBytes(long[].class);

    /** With ordinary data. */
    public Reduction(ElementType<?> type, Op op) {
        this(type, op, false);
    }

    /** Every pair of a type and an operation, with extreme values among the data. */
    public static List<Reduction> allExtreme() {
        return all().stream()
                .map(each -> new Reduction(each.type, each.op, true))
                .toList();
    }

    /** Every pair of a type and an operation, with ordinary data. */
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

    /** Returns this reduction, or the sum if this is an average, since scans have no average. */
    Reduction forScan() {
        Op sum = op == op.fp16() ? Op.SUM.fp16() : op == op.bf16() ? Op.SUM.bf16() : Op.SUM;
        return op.plain() == Op.AVG ? new Reduction(type, sum, isExtreme) : this;
    }

    boolean isFloating() {
        return op != op.plain() || type == ElementType.FLOAT || type == ElementType.DOUBLE;
    }

    private static VarHandle viewOfBytes(Class<?> arrayType) {
        return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.nativeOrder());
    }

    long bits(byte[] bytes, int i) {
        return switch (type.bytes()) {
            case 1 -> bytes[i];
            case 2 -> (short) SHORTS.get(bytes, 2 * i);
            case 4 -> (int) INTS.get(bytes, 4 * i);
            default -> (long) LONGS.get(bytes, 8 * i);
        };
    }

    void setBits(byte[] bytes, int i, long bits) {
        switch (type.bytes()) {
            case 1 -> bytes[i] = (byte) bits;
            case 2 -> SHORTS.set(bytes, 2 * i, (short) bits);
            case 4 -> INTS.set(bytes, 4 * i, (int) bits);
            default -> LONGS.set(bytes, 8 * i, bits);
        }
    }

    private double value(byte[] bytes, int i) {
        long bits = bits(bytes, i);
        return op == op.fp16()
                ? Float.float16ToFloat((short) bits)
                : op == op.bf16()
                        ? Float.intBitsToFloat((int) bits << 16)
                        : type.bytes() == 4 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    /** Rounds the value to the type. Every NaN becomes the canonical one. */
    void setValue(byte[] bytes, int i, double unrounded) {
        double value = Double.isNaN(unrounded) ? Double.NaN : unrounded;
        long bits = op == op.fp16()
                ? Float.floatToFloat16((float) value)
                : op == op.bf16()
                        ? Float.floatToIntBits((float) roundToBfloat16(value)) >> 16
                        : type.bytes() == 4 ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
        setBits(bytes, i, bits);
    }

    /** Rounds to the 8 significant bits that bfloat16 keeps. */
    private static double roundToBfloat16(double value) {
        double unit = Math.scalb(1.0, Math.max(Math.getExponent(value), Float.MIN_EXPONENT) - 7);
        return value == 0 ? value : Math.rint(value / unit) * unit;
    }

    /**
     * Whether these are 16-bit floating-point results that differ from the expected ones by no more than rounding each
     * partial sum of so many members could cause.
     */
    boolean differByRounding(byte[] actual, byte[] expected, int members) {
        if (op == op.plain() || (op.plain() != Op.SUM && op.plain() != Op.AVG) || Arrays.equals(actual, expected)) {
            return false;
        }
        double largestError = Math.scalb((double) LARGEST_SUMMAND * members, op == op.fp16() ? -11 : -8);
        double tolerance = largestError * (op.plain() == Op.AVG ? 2 : members);
        return IntStream.range(0, actual.length / Short.BYTES)
                .allMatch(i -> bits(actual, i) == bits(expected, i)
                        || Math.abs(value(actual, i) - value(expected, i)) <= tolerance);
    }

    /** One member's data, which every member can work out. */
    public byte[] input(long seed, int pe, int count) {
        byte[] bytes = Bytes.random(seed, pe, count * type.bytes());
        if (isFloating()) {
            // Sums grow beyond what half precision holds exactly, so rounding a partial sum would change the result.
            int largest = op.plain() == Op.PROD || op.plain() == Op.COMPLEX_PROD ? 3 : LARGEST_SUMMAND;
            for (int i = 0; i < count; i++) {
                long random = bits(bytes, i);
                setValue(bytes, i, (random < 0 ? -1 : 1) * (1 + Math.floorMod(random, largest)));
            }
        } else if (op == Op.AVG && !isExtreme) {
            for (int i = 0; i < count; i++) {
                setBits(bytes, i, bits(bytes, i) >> 4);
            }
        }
        if (isExtreme) {
            new ExtremeValues(this).mixInto(bytes, seed, pe);
        }
        return bytes;
    }

    /** Turns negative zeros into positive ones, because in a complex product their sign depends on the order. */
    byte[] canonical(byte[] bytes, int from, int count) {
        for (int i = from; op.plain() == Op.COMPLEX_PROD && i < from + count; i++) {
            if (value(bytes, i) == 0) {
                setBits(bytes, i, 0);
            }
        }
        return bytes;
    }

    /** Folds elements {@code first} to {@code first + count - 1} of the inputs; zeros if there is none. */
    public byte[] fold(List<byte[]> inputs, int first, int count) {
        byte[] result = new byte[count * type.bytes()];
        byte[][] each = inputs.toArray(byte[][]::new);
        LongBinaryOperator onBits = operatorOnBits();
        for (int i = 0; i < count && each.length > 0; i++) {
            if (op.plain() == Op.COMPLEX_PROD) {
                setValue(result, i, complexProduct(each, first + i, i % 2 == 0) + 0.0);
            } else if (isFloating()) {
                setValue(result, i, foldValues(each, first + i));
            } else if (op == Op.AVG) {
                setBits(result, i, averageOfIntegers(each, first + i));
            } else {
                setBits(result, i, foldBits(each, first + i, onBits));
            }
        }
        return result;
    }

    /** One part of the product of the complex numbers, which are pairs of elements, that hold element {@code at}. */
    private double complexProduct(byte[][] inputs, int at, boolean wantsRealPart) {
        double real = value(inputs[0], at & -2), imaginary = value(inputs[0], at | 1);
        for (int pe = 1; pe < inputs.length; pe++) {
            double x = value(inputs[pe], at & -2), y = value(inputs[pe], at | 1);
            double nextReal = real * x - imaginary * y;
            imaginary = real * y + imaginary * x;
            real = nextReal;
        }
        return wantsRealPart ? real : imaginary;
    }

    private double foldValues(byte[][] inputs, int at) {
        double folded = value(inputs[0], at);
        for (int pe = 1; pe < inputs.length; pe++) {
            folded = apply(folded, value(inputs[pe], at));
        }
        if (op.plain() != Op.AVG) {
            return folded;
        }
        return Double.isFinite(folded) ? folded / inputs.length : averageOfHugeValues(inputs, at);
    }

    private double averageOfHugeValues(byte[][] inputs, int at) {
        double sum = 0;
        for (byte[] input : inputs) {
            sum += Math.scalb(value(input, at), -100);
        }
        return Math.scalb(sum / inputs.length, 100);
    }

    private long averageOfIntegers(byte[][] inputs, int at) {
        BigInteger sum = BigInteger.ZERO;
        for (byte[] input : inputs) {
            sum = sum.add(BigInteger.valueOf(bits(input, at)));
        }
        return sum.divide(BigInteger.valueOf(inputs.length)).longValueExact();
    }

    private long foldBits(byte[][] inputs, int at, LongBinaryOperator operator) {
        long folded = bits(inputs[0], at);
        for (int pe = 1; pe < inputs.length; pe++) {
            folded = operator.applyAsLong(folded, bits(inputs[pe], at));
        }
        return folded;
    }

    private double apply(double a, double b) {
        return op.plain() == Op.PROD
                ? a * b
                : op.plain() == Op.MIN ? Math.min(a, b) : op.plain() == Op.MAX ? Math.max(a, b) : a + b;
    }

    private LongBinaryOperator operatorOnBits() {
        return switch (op.toString()) {
            case "PROD" -> (a, b) -> a * b;
            case "MIN" -> Math::min;
            case "MAX" -> Math::max;
            case "MIN_UNSIGNED" -> (a, b) -> Long.compareUnsigned(a, b) < 0 ? a : b;
            case "MAX_UNSIGNED" -> (a, b) -> Long.compareUnsigned(a, b) > 0 ? a : b;
            case "AND" -> (a, b) -> a & b;
            case "OR" -> (a, b) -> a | b;
            case "XOR" -> (a, b) -> a ^ b;
            default -> Long::sum;
        };
    }
}
