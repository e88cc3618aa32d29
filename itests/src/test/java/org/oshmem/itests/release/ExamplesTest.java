package org.oshmem.itests.release;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.support.Examples;

/** Each of these checks its own answer. {@link NasFtTest} has the one whose answer is published. */
class ExamplesTest {
    @ParameterizedTest
    @CsvSource({
        "Gups,10",
        "Gups,10 --aggregate",
        "Histogram,5000",
        "Histogram,5000 --aggregate",
        "BucketSort,5000",
        "BucketSort,5000 --alltoallv"
    })
    void isRight(String name, String arguments) throws Exception {
        Examples.assertRight(3, name, arguments);
    }
}
