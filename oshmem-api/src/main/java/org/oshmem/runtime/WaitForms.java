package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;
import static org.oshmem.runtime.PointWaits.Quantifier.ALL;
import static org.oshmem.runtime.PointWaits.Quantifier.ANY;
import static org.oshmem.runtime.PointWaits.Quantifier.SOME;

import org.jspecify.annotations.Nullable;
import org.oshmem.Cmp;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.SymmetricShorts;
import org.oshmem.Waits;

/** Turns each typed form of wait and test into a call on {@link PointWaits}. */
abstract class WaitForms extends RemoteAccess implements Waits {
    WaitForms(Health health, Channels channels, Members members) {
        super(health, channels, members);
    }

    abstract PointWaits waits();

    @Override
    public final void waitUntil(SymmetricShorts array, long index, Cmp cmp, short value) {
        waits().waitUntil("waitUntil", (ShortArray) array, index, cmp, value);
    }

    @Override
    public final boolean test(SymmetricShorts array, long index, Cmp cmp, short value) {
        return waits().test((ShortArray) array, index, cmp, value);
    }

    @Override
    public final void waitUntil(SymmetricInts array, long index, Cmp cmp, int value) {
        waits().waitUntil("waitUntil", (IntArray) array, index, cmp, value);
    }

    @Override
    public final boolean test(SymmetricInts array, long index, Cmp cmp, int value) {
        return waits().test((IntArray) array, index, cmp, value);
    }

    @Override
    public final void waitUntil(SymmetricLongs array, long index, Cmp cmp, long value) {
        waits().waitUntil("waitUntil", (LongArray) array, index, cmp, value);
    }

    @Override
    public final boolean test(SymmetricLongs array, long index, Cmp cmp, long value) {
        return waits().test((LongArray) array, index, cmp, value);
    }

    @Override
    public final long signalFetch(SymmetricLongs signals, long index) {
        return waits().fetch((LongArray) signals, index);
    }

    @Override
    public final long signalWaitUntil(SymmetricLongs signals, long index, Cmp cmp, long value) {
        return waits().waitUntil("signalWaitUntil", (LongArray) signals, index, PointWaits.unsigned(cmp), value);
    }

    @Override
    public final void waitUntilAll(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value) {
        waits().many("waitUntilAll", ALL, true, (IntArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public final void waitUntilAll(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value) {
        waits().many("waitUntilAll", ALL, true, (LongArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public final void waitUntilAllVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        waits().many("waitUntilAllVector", ALL, true, (IntArray) array, null, excluded, cmp, 0, requireNonNull(values));
    }

    @Override
    public final void waitUntilAllVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        waits().many(
                        "waitUntilAllVector",
                        ALL,
                        true,
                        (LongArray) array,
                        null,
                        excluded,
                        cmp,
                        0,
                        requireNonNull(values));
    }

    @Override
    public final long waitUntilAny(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value) {
        return waits().many("waitUntilAny", ANY, true, (IntArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public final long waitUntilAny(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value) {
        return waits().many("waitUntilAny", ANY, true, (LongArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public final long waitUntilAnyVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        return waits().many(
                        "waitUntilAnyVector",
                        ANY,
                        true,
                        (IntArray) array,
                        null,
                        excluded,
                        cmp,
                        0,
                        requireNonNull(values));
    }

    @Override
    public final long waitUntilAnyVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        return waits().many(
                        "waitUntilAnyVector",
                        ANY,
                        true,
                        (LongArray) array,
                        null,
                        excluded,
                        cmp,
                        0,
                        requireNonNull(values));
    }

    @Override
    public final int waitUntilSome(
            SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int value) {
        return (int) waits().many(
                        "waitUntilSome",
                        SOME,
                        true,
                        (IntArray) array,
                        requireNonNull(indices),
                        excluded,
                        cmp,
                        value,
                        null);
    }

    @Override
    public final int waitUntilSome(
            SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long value) {
        return (int) waits().many(
                        "waitUntilSome",
                        SOME,
                        true,
                        (LongArray) array,
                        requireNonNull(indices),
                        excluded,
                        cmp,
                        value,
                        null);
    }

    @Override
    public final int waitUntilSomeVector(
            SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        return (int) waits().many(
                        "waitUntilSomeVector",
                        SOME,
                        true,
                        (IntArray) array,
                        requireNonNull(indices),
                        excluded,
                        cmp,
                        0,
                        requireNonNull(values));
    }

    @Override
    public final int waitUntilSomeVector(
            SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        return (int) waits().many(
                        "waitUntilSomeVector",
                        SOME,
                        true,
                        (LongArray) array,
                        requireNonNull(indices),
                        excluded,
                        cmp,
                        0,
                        requireNonNull(values));
    }

    @Override
    public final boolean testAll(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value) {
        return waits().many("testAll", ALL, false, (IntArray) array, null, excluded, cmp, value, null) != 0;
    }

    @Override
    public final boolean testAll(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value) {
        return waits().many("testAll", ALL, false, (LongArray) array, null, excluded, cmp, value, null) != 0;
    }

    @Override
    public final boolean testAllVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        return waits().many(
                                "testAllVector",
                                ALL,
                                false,
                                (IntArray) array,
                                null,
                                excluded,
                                cmp,
                                0,
                                requireNonNull(values))
                != 0;
    }

    @Override
    public final boolean testAllVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        return waits().many(
                                "testAllVector",
                                ALL,
                                false,
                                (LongArray) array,
                                null,
                                excluded,
                                cmp,
                                0,
                                requireNonNull(values))
                != 0;
    }

    @Override
    public final long testAny(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value) {
        return waits().many("testAny", ANY, false, (IntArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public final long testAny(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value) {
        return waits().many("testAny", ANY, false, (LongArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public final long testAnyVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        return waits().many(
                        "testAnyVector", ANY, false, (IntArray) array, null, excluded, cmp, 0, requireNonNull(values));
    }

    @Override
    public final long testAnyVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        return waits().many(
                        "testAnyVector", ANY, false, (LongArray) array, null, excluded, cmp, 0, requireNonNull(values));
    }

    @Override
    public final int testSome(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int value) {
        return (int) waits().many(
                        "testSome", SOME, false, (IntArray) array, requireNonNull(indices), excluded, cmp, value, null);
    }

    @Override
    public final int testSome(
            SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long value) {
        return (int) waits().many(
                        "testSome",
                        SOME,
                        false,
                        (LongArray) array,
                        requireNonNull(indices),
                        excluded,
                        cmp,
                        value,
                        null);
    }

    @Override
    public final int testSomeVector(
            SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        return (int) waits().many(
                        "testSomeVector",
                        SOME,
                        false,
                        (IntArray) array,
                        requireNonNull(indices),
                        excluded,
                        cmp,
                        0,
                        requireNonNull(values));
    }

    @Override
    public final int testSomeVector(
            SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        return (int) waits().many(
                        "testSomeVector",
                        SOME,
                        false,
                        (LongArray) array,
                        requireNonNull(indices),
                        excluded,
                        cmp,
                        0,
                        requireNonNull(values));
    }
}
