package org.oshmem.itests.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.support.Examples;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/**
 * Runs the examples whole, and compares what their steps compute with sequential models that use nothing of the library.
 * The steps are private, so they are called by reflection. {@link NasFtTest} has the example whose answer is published.
 */
class ExamplesTest {
    private static final int PES = 3;

    @ParameterizedTest
    @CsvSource({
        "Gups,10",
        "Gups,10 --aggregate",
        "Histogram,5000",
        "Histogram,5000 --aggregate",
        "BucketSort,5000",
        "BucketSort,5000 --alltoallv",
        "ConjugateGradient,2" // leaves a PE with no rows
    })
    void passesItsOwnCheck(String name, String arguments) throws Exception {
        assertThat(Examples.runHere(PES, "", name, arguments.split(" "))
                        .assertQuietSuccess()
                        .out())
                .startsWith("right; ");
    }

    /** The example computes each word from its number. The JDK's generator gives the same words in order. */
    @ParameterizedTest
    @ValueSource(strings = {"updateByAtomics", "updateInBatches"})
    void gupsXorsEveryWordIntoItsPlace(String step) {
        int words = 1024;
        long[][] tables = new long[PES][words];
        new SplittableRandom(0).longs(4L * words * PES).forEach(word -> {
            int owner = (int) ((word >>> 40) * PES / (1 << 24));
            tables[owner][Math.floorMod(word, words)] ^= word;
        });

        TestJob.run(PES, "", shmem -> {
            Object gups = create("Gups", shmem, (long) words);
            call("Gups", gups, step);
            shmem.barrierAll();
            assertThat(((SymmetricLongs) field("Gups", gups, "table")).toArray())
                    .isEqualTo(tables[shmem.myPe()]);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"countByAtomics", "countInBatches"})
    void histogramCountsEverySampleInItsBin(String step) throws Exception {
        int bins = (int) field("Histogram", null, "BINS_ON_A_PE");
        long[] counts = new long[PES * bins];
        IntStream.range(0, PES).flatMap(pe -> numbersOf(pe, counts.length)).forEach(sample -> counts[sample]++);

        TestJob.run(PES, "", shmem -> {
            int me = shmem.myPe();
            SymmetricLongs mine = shmem.mallocLongs(bins);
            call("Histogram", null, step, shmem, numbersOf(me, counts.length).toArray(), mine);
            shmem.barrierAll();
            assertThat(mine.toArray()).isEqualTo(Arrays.copyOfRange(counts, me * bins, (me + 1) * bins));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"exchangeByPuts", "exchangeCollectively"})
    void bucketSortGivesTheKeysInOrder(String step) throws Exception {
        int range = (int) field("BucketSort", null, "RANGE_OF_A_PE");
        int[][] keys = new int[PES][], occurrences = new int[PES][];
        TestJob.run(PES, "", shmem -> {
            Object sort = create("BucketSort", shmem, 5000);
            keys[shmem.myPe()] = ((int[]) field("BucketSort", sort, "keys")).clone();
            call("BucketSort", sort, "fillOutbox");
            occurrences[shmem.myPe()] = (int[]) call("BucketSort", sort, "countKeys", call("BucketSort", sort, step));
        });

        int[] sorted = IntStream.range(0, PES * range)
                .flatMap(key -> IntStream.generate(() -> key).limit(occurrences[key / range][key % range]))
                .toArray();
        assertThat(sorted)
                .hasSize(PES * 5000)
                .isEqualTo(Stream.of(keys).flatMapToInt(IntStream::of).sorted().toArray());
    }

    /** The example's own check would also pass if each PE solved a system of its own. */
    @Test
    void conjugateGradientTakesAsManyIterationsOnAnyNumberOfPes() throws Exception {
        assertThat(iterationsOn(PES)).isGreaterThan(20).isCloseTo(iterationsOn(1), within(1));
    }

    private static int iterationsOn(int pes) throws Exception {
        Run.Result result = Examples.runHere(pes, "", "ConjugateGradient", "20000");
        return Integer.parseInt(result.assertQuietSuccess().out().split(" ", -1)[4]);
    }

    private static IntStream numbersOf(int pe, int bound) {
        return new SplittableRandom(pe).ints(20_000, 0, bound);
    }

    private static Object create(String example, Object... arguments) throws ReflectiveOperationException {
        Constructor<?> constructor = Class.forName(example).getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        return constructor.newInstance(arguments);
    }

    /** {@code instance} is null for a static method. */
    private static Object call(String example, Object instance, String name, Object... arguments)
            throws ReflectiveOperationException {
        Method method = Stream.of(Class.forName(example).getDeclaredMethods())
                .filter(each -> each.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new NoSuchMethodException(example + "." + name));
        method.setAccessible(true);
        return method.invoke(instance, arguments);
    }

    /** {@code instance} is null for a static field. */
    private static Object field(String example, Object instance, String name) throws ReflectiveOperationException {
        Field field = Class.forName(example).getDeclaredField(name);
        field.setAccessible(true);
        return field.get(instance);
    }
}
