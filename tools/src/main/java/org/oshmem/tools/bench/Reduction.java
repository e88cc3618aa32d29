package org.oshmem.tools.bench;

import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** A type and an operation of {@code oshmem.cuh}, with inputs for them and a plain model of the result. */
record Reduction(String type, String op) {
    static final List<String> TYPES = List.of(
            "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "fp16", "bf16", "float",
            "double");
    static final List<String> OPS = List.of("sum", "prod", "min", "max", "avg", "and", "or", "xor", "complex_prod");
    static final Reduction USUAL = new Reduction("double", "sum");

    private boolean isFloating() {
        return !type.contains("int");
    }

    boolean exists() {
        return isFloating() ? !List.of("and", "or", "xor").contains(op) : !op.equals("complex_prod");
    }

    int bytes() {
        return type.equals("float") ? 4 : type.equals("double") ? 8 : Integer.parseInt(type.replaceAll("\\D", "")) / 8;
    }

    /** The {@code #define} lines that select this reduction in {@code in_kernel.cu}. */
    String definitions() {
        String cType = switch (type) {
            case "fp16" -> "oshmem::half";
            case "bf16" -> "oshmem::bfloat16";
            case "float", "double" -> type;
            default ->
                (type.startsWith("u") ? "unsigned " : "signed ")
                        + List.of("char", "short", "int", "long long").get(Integer.numberOfTrailingZeros(bytes()));
        };
        String cOp = op.equals("complex_prod")
                ? "ComplexProd"
                : op.substring(0, 1).toUpperCase(Locale.ROOT) + op.substring(1);
        return "#define TYPE " + cType + "\n#define OP oshmem::" + cOp + "\n";
    }

    /**
     * The bits of one input element. Floating-point inputs are small integers, so the order of combining does not
     * matter.
     */
    long input(int pe, long index) {
        long random = new SplittableRandom(index * 4099 + pe).nextLong();
        if (!isFloating()) {
            return narrow(op.equals("prod") ? random | 1 : random);
        }
        int magnitude = op.equals("complex_prod") ? 1 : 1 + Math.floorMod(random, op.equals("prod") ? 2 : 200);
        return encode(random < 0 ? -magnitude : magnitude);
    }

    /** Whether {@code bits} is the correct result for element {@code index}. */
    boolean isResult(long bits, long index, int nPes) {
        if (!isFloating()) {
            return narrow(bits) == narrow(op.equals("avg") ? integerAverage(index, nPes) : integerResult(index, nPes));
        }
        double real = decode(input(0, op.equals("complex_prod") ? index & -2 : index));
        double imaginary = decode(input(0, index | 1));
        for (int pe = 1; pe < nPes; pe++) {
            double next = decode(input(pe, op.equals("complex_prod") ? index & -2 : index));
            double nextImaginary = decode(input(pe, index | 1));
            double before = real;
            real = switch (op) {
                case "prod" -> real * next;
                case "min" -> Math.min(real, next);
                case "max" -> Math.max(real, next);
                case "complex_prod" -> real * next - imaginary * nextImaginary;
                default -> real + next;
            };
            imaginary = before * nextImaginary + imaginary * next;
        }
        double result = op.equals("avg") ? real / nPes : op.equals("complex_prod") && index % 2 == 1 ? imaginary : real;
        return decode(bits) == decode(encode(result));
    }

    private long integerResult(long index, int nPes) {
        boolean unsigned = type.startsWith("u");
        long result = input(0, index);
        for (int pe = 1; pe < nPes; pe++) {
            long next = input(pe, index);
            boolean isLess = (unsigned ? Long.compareUnsigned(next, result) : Long.compare(next, result)) < 0;
            result = switch (op) {
                case "prod" -> result * next;
                case "min" -> isLess ? next : result;
                case "max" -> isLess ? result : next;
                case "and" -> result & next;
                case "or" -> result | next;
                case "xor" -> result ^ next;
                default -> result + next;
            };
        }
        return result;
    }

    private long integerAverage(long index, int nPes) {
        BigInteger sum = BigInteger.ZERO;
        for (int pe = 0; pe < nPes; pe++) {
            long next = input(pe, index);
            sum = sum.add(BigInteger.valueOf(next));
            if (next < 0 && type.startsWith("u")) {
                sum = sum.add(BigInteger.ONE.shiftLeft(Long.SIZE));
            }
        }
        return sum.divide(BigInteger.valueOf(nPes)).longValue();
    }

    private long narrow(long bits) {
        int unused = Long.SIZE - Byte.SIZE * bytes();
        return type.startsWith("u") ? bits << unused >>> unused : bits << unused >> unused;
    }

    private long encode(double value) {
        int single = Float.floatToIntBits((float) value);
        return switch (type) {
            case "fp16" -> Float.floatToFloat16((float) value);
            case "bf16" -> (single + 0x7FFF + (single >> 16 & 1)) >> 16;
            case "float" -> single;
            default -> Double.doubleToLongBits(value);
        };
    }

    private double decode(long bits) {
        return switch (type) {
            case "fp16" -> Float.float16ToFloat((short) bits);
            case "bf16" -> Float.intBitsToFloat((int) bits << 16);
            case "float" -> Float.intBitsToFloat((int) bits);
            default -> Double.longBitsToDouble(bits);
        };
    }

    @Override
    public String toString() {
        return type + ":" + op;
    }
}
