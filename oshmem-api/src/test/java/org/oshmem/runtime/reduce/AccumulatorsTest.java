package org.oshmem.runtime.reduce;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.runtime.util.ElementBits;
import org.oshmem.spi.Accumulator;

/** Compares every accumulator with plain Java arithmetic. Elements are held as their bits, in longs. */
class AccumulatorsTest {
    private static final int PES = 4;
    private static final List<Op> FOR_ALL = List.of(Op.SUM, Op.PROD, Op.MIN, Op.MAX, Op.AVG);
    private static final List<Op> FOR_INTEGERS = List.of(Op.MIN_UNSIGNED, Op.MAX_UNSIGNED, Op.AND, Op.OR, Op.XOR);
    private static final List<ElementType<?>> TYPES = List.of(
            ElementType.BYTE,
            ElementType.SHORT,
            ElementType.INT,
            ElementType.LONG,
            ElementType.FLOAT,
            ElementType.DOUBLE);
    private static final double[] AWKWARD = {Double.NaN, Double.POSITIVE_INFINITY, -0.0, 0.0, 60000, 1e-7};

    private record Reduction(ElementType<?> type, Op op) {
        boolean isHalf() {
            return op != op.plain();
        }

        boolean isFloating() {
            return isHalf() || type == ElementType.FLOAT || type == ElementType.DOUBLE;
        }

        boolean isAllowed() {
            return (!isHalf() || type == ElementType.SHORT)
                    && (isFloating() ? !FOR_INTEGERS.contains(op.plain()) : op != Op.COMPLEX_PROD);
        }

        double decode(long bits) {
            if (isHalf()) {
                return op == op.fp16() ? Float.float16ToFloat((short) bits) : Float.intBitsToFloat((int) bits << 16);
            }
            return type == ElementType.FLOAT ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
        }

        long encode(double value) {
            if (isHalf()) {
                return op == op.fp16() ? Float.floatToFloat16((float) value) : toBfloat16((float) value);
            }
            return type == ElementType.FLOAT ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
        }

        /** One operation on floats, computed in doubles and then rounded, gives the same as it does in floats. */
        double round(double value) {
            return type == ElementType.DOUBLE ? value : (float) value;
        }

        long truncate(long value) {
            int unusedBits = Long.SIZE - Byte.SIZE * type.bytes();
            return value << unusedBits >> unusedBits;
        }
    }

    private static short toBfloat16(float value) {
        double unit = Math.scalb(1.0, Math.max(Math.getExponent(value), Float.MIN_EXPONENT) - 7);
        return (short) (Float.floatToIntBits((float) (Math.rint(value / unit) * unit)) >> 16);
    }

    private static List<Reduction> everyPair() {
        return Stream.of(FOR_ALL, FOR_INTEGERS, List.of(Op.COMPLEX_PROD))
                .flatMap(List::stream)
                .flatMap(op -> Stream.of(op, op.fp16(), op.bf16()))
                .flatMap(op -> TYPES.stream().map(type -> new Reduction(type, op)))
                .toList();
    }

    @ParameterizedTest(name = "{0} elements, native: {1}")
    @CsvSource({"1, true", "1, false", "38, true", "38, false", "1024, true"})
    void everyReductionAgreesWithPlainArithmetic(int count, boolean isNative) {
        Random random = new Random(count);
        Accumulators accumulators = new Accumulators(PES);
        for (Reduction reduction : everyPair()) {
            if (reduction.isAllowed() && (count % 2 == 0 || reduction.op.plain() != Op.COMPLEX_PROD)) {
                try (Arena arena = Arena.ofConfined()) {
                    int bytes = (count + 1) * 2 * Long.BYTES;
                    check(
                            reduction,
                            accumulators,
                            count,
                            random,
                            () -> isNative ? arena.allocate(bytes) : MemorySegment.ofArray(new byte[bytes]));
                }
            }
        }
    }

    private static void check(
            Reduction reduction,
            Accumulators accumulators,
            int count,
            Random random,
            Supplier<MemorySegment> newMemory) {
        int width = reduction.type.bytes();
        long offset = 3;
        long[][] inputs = new long[PES][count];
        MemorySegment[] sources = new MemorySegment[PES];
        for (int pe = 0; pe < PES; pe++) {
            sources[pe] = newMemory.get();
            for (int i = 0; i < count; i++) {
                double real = random.nextInt(20) == 0 ? AWKWARD[random.nextInt(AWKWARD.length)] : random.nextGaussian();
                inputs[pe][i] = reduction.isFloating() ? reduction.encode(real) : reduction.truncate(random.nextLong());
                if (reduction.isFloating() && Double.isNaN(real)) {
                    inputs[pe][i] |= (long) (pe % 2) << (Byte.SIZE * width - 1) | pe; // its own sign and payload
                }
                ElementBits.write(sources[pe], offset + (long) i * width, width, inputs[pe][i]);
            }
        }

        // ((0 op 1) op 2) op 3, by way of every method that an algorithm can use.
        Accumulator accumulator = accumulators.select(reduction.type, reduction.op);
        MemorySegment firstTwo = newMemory.get();
        MemorySegment last = newMemory.get();
        MemorySegment result = newMemory.get();
        accumulator.start(sources[0], sources[1], offset, count);
        accumulator.storePartial(firstTwo, offset);
        accumulator.start(sources[3], offset, count);
        accumulator.storePartial(last, offset);
        accumulator.startPartial(firstTwo, offset, count);
        accumulator.load(sources[2], offset);
        accumulator.merge();
        accumulator.store(result, offset); // as a scan does; it must not change the running value
        accumulator.loadPartial(last, offset);
        accumulator.merge();
        accumulator.store(result, offset);

        long[] actual = new long[count];
        Arrays.setAll(actual, i -> ElementBits.read(result, offset + (long) i * width, width));
        long[] expected =
                reduction.isFloating() ? reduceFloating(reduction, inputs) : reduceIntegers(reduction, inputs);
        assertThat(Arrays.mismatch(actual, expected))
                .as("first wrong element of %s", reduction)
                .isEqualTo(-1);
    }

    private static long[] reduceIntegers(Reduction reduction, long[][] inputs) {
        LongBinaryOperator operator = switch (reduction.op.toString()) {
            case "SUM" -> Long::sum;
            case "PROD" -> (a, b) -> a * b;
            case "MIN" -> Math::min;
            case "MAX" -> Math::max;
            case "MIN_UNSIGNED" -> (a, b) -> Long.compareUnsigned(a, b) < 0 ? a : b;
            case "MAX_UNSIGNED" -> (a, b) -> Long.compareUnsigned(a, b) > 0 ? a : b;
            case "AND" -> (a, b) -> a & b;
            case "OR" -> (a, b) -> a | b;
            default -> (a, b) -> a ^ b;
        };
        long[] result = inputs[0].clone();
        for (int i = 0; i < result.length; i++) {
            for (int pe = 1; pe < PES; pe++) {
                result[i] = operator.applyAsLong(result[i], inputs[pe][i]);
            }
            if (reduction.op == Op.AVG) {
                BigInteger sum = BigInteger.ZERO;
                for (long[] input : inputs) {
                    sum = sum.add(BigInteger.valueOf(input[i]));
                }
                result[i] = sum.divide(BigInteger.valueOf(PES)).longValueExact();
            }
            result[i] = reduction.truncate(result[i]);
        }
        return result;
    }

    /** The sum of two native blocks looks for NaNs as it goes, and what it found must not outlive it. */
    @Test
    void aNanGetsTheOneFormWhereverItEntersASumOfDoubles() {
        Accumulator sum = new Accumulators(3).select(ElementType.DOUBLE, Op.SUM);
        MemorySegment zeros = Arena.ofAuto().allocate(Accumulator.BLOCK * 8L);
        MemorySegment result = Arena.ofAuto().allocate(zeros.byteSize());
        for (long at : new long[] {0, 8, zeros.byteSize() - 8}) {
            MemorySegment odd = Arena.ofAuto().allocate(zeros.byteSize());
            ElementBits.write(odd, at, 8, -1);
            List<Runnable> ways = List.of(
                    () -> sum.start(zeros, odd, 0, Accumulator.BLOCK),
                    () -> sum.start(odd, 0, Accumulator.BLOCK),
                    () -> {
                        sum.load(odd, 0);
                        sum.merge();
                    });
            for (Runnable way : ways) {
                sum.start(zeros, zeros, 0, Accumulator.BLOCK);
                way.run();
                sum.store(result, 0);
                assertThat(ElementBits.read(result, at, 8)).isEqualTo(Double.doubleToRawLongBits(Double.NaN));
            }
        }
    }

    /** Returns the results' bits, with Java's own constant for every NaN. */
    private static long[] reduceFloating(Reduction reduction, long[][] inputs) {
        double[] result =
                Arrays.stream(inputs[0]).mapToDouble(reduction::decode).toArray();
        for (int pe = 1; pe < PES; pe++) {
            double[] a = result.clone();
            double[] b =
                    Arrays.stream(inputs[pe]).mapToDouble(reduction::decode).toArray();
            Arrays.setAll(
                    result,
                    i -> reduction.round(
                            switch (reduction.op.plain().toString()) {
                                case "SUM", "AVG" -> a[i] + b[i];
                                case "PROD" -> a[i] * b[i];
                                case "MIN" -> Math.min(a[i], b[i]);
                                case "MAX" -> Math.max(a[i], b[i]);
                                default ->
                                    i % 2 == 0
                                            ? reduction.round(a[i] * b[i]) - reduction.round(a[i + 1] * b[i + 1])
                                            : reduction.round(a[i - 1] * b[i]) + reduction.round(a[i] * b[i - 1]);
                            }));
        }
        int divisor = reduction.op.plain() == Op.AVG ? PES : 1;
        return Arrays.stream(result)
                .mapToLong(value -> reduction.encode(Double.isNaN(value) ? Double.NaN : value / divisor))
                .toArray();
    }

    /** Gives the first {@code members} of the team one value and the rest another, and sums them as a tree would. */
    private static long average(Reduction reduction, int nPes, long first, int members, long rest) {
        Accumulator sum = new Accumulators(nPes).select(reduction.type, reduction.op);
        int width = reduction.type.bytes();
        MemorySegment element = MemorySegment.ofArray(new byte[width]);
        MemorySegment doubled = MemorySegment.ofArray(new byte[sum.partialBytes()]);
        List<MemorySegment> partials = new ArrayList<>();
        for (long[] group : new long[][] {{first, members}, {rest, nPes - members}}) {
            ElementBits.write(element, 0, width, group[0]);
            sum.start(element, 0, 1);
            for (long left = group[1]; left != 0; left /= 2) {
                sum.storePartial(doubled, 0);
                if (left % 2 == 1) {
                    partials.add(MemorySegment.ofArray(doubled.toArray(JAVA_BYTE)));
                }
                sum.loadPartial(doubled, 0);
                sum.merge();
            }
        }
        sum.startPartial(partials.removeFirst(), 0, 1);
        for (MemorySegment partial : partials) {
            sum.loadPartial(partial, 0);
            sum.merge();
        }
        sum.store(element, 0);
        return ElementBits.read(element, 0, width);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 7, 65_536, 65_537, Integer.MAX_VALUE})
    void theAverageOfIntegersIsExactAtTheEndsOfTheirRange(int nPes) {
        for (ElementType<?> type : TYPES.subList(0, 4)) {
            long largest = Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * type.bytes());
            long[] values = {largest, largest - 1, largest / nPes + 1, 1, 0, -1, ~(largest / nPes), -largest, ~largest};
            for (long one : values) {
                for (long others : values) {
                    BigInteger sum = BigInteger.valueOf(others)
                            .multiply(BigInteger.valueOf(nPes - 1))
                            .add(BigInteger.valueOf(one));
                    assertThat(average(new Reduction(type, Op.AVG), nPes, one, 1, others))
                            .as("one %s of %d, and the rest %d", type, one, others)
                            .isEqualTo(sum.divide(BigInteger.valueOf(nPes)).longValueExact());
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 65_536, 1 << 17})
    void theAverageOfTheLargestOrTheSmallestFloatingValueIsThatValue(int nPes) {
        for (Reduction reduction : everyPair()) {
            if (reduction.isAllowed() && reduction.isFloating() && reduction.op.plain() == Op.AVG) {
                long largest = reduction.encode(Double.POSITIVE_INFINITY) - 1;
                long lowest = reduction.encode(Double.NEGATIVE_INFINITY) - 1;
                for (long bits : new long[] {largest, lowest, largest + 1, 1, reduction.encode(-0.0)}) {
                    assertThat(average(reduction, nPes, bits, nPes, bits))
                            .as("%s of 0x%x", reduction, bits)
                            .isEqualTo(bits);
                }
                if (nPes % 2 == 0) {
                    assertThat(average(reduction, nPes, largest, nPes / 2, lowest))
                            .as("%s of values that cancel", reduction)
                            .isZero();
                }
            }
        }
    }

    @Test
    void partialResultsAreNoWiderThanPluginsAreTold() {
        for (Reduction reduction : everyPair()) {
            if (reduction.isAllowed()) {
                assertThat(new Accumulators(65_536)
                                .select(reduction.type, reduction.op)
                                .partialBytes())
                        .isLessThanOrEqualTo(Math.min(16, 4 * reduction.type.bytes()));
            }
        }
    }

    @Test
    void refusesExactlyTheReductionsThatHaveNoMeaning() {
        for (Reduction reduction : everyPair()) {
            assertThat(Accumulators.whyNot(reduction.op, reduction.type, 2, false) == null)
                    .as("%s", reduction)
                    .isEqualTo(reduction.isAllowed());
        }
        assertThat(Accumulators.whyNot(Op.AVG, ElementType.INT, 2, true)).contains("scan");
        assertThat(Accumulators.whyNot(Op.COMPLEX_PROD, ElementType.FLOAT, 3, false))
                .contains("even");
    }

    @Test
    void aLoopOfAFewReductionsReusesItsAccumulators() {
        Accumulators accumulators = new Accumulators(PES);
        List<Accumulator> first =
                TYPES.stream().map(type -> accumulators.select(type, Op.SUM)).toList();
        assertThat(TYPES.stream().map(type -> accumulators.select(type, Op.SUM)).toList())
                .isEqualTo(first);
    }
}
