package org.oshmem.testkit.model;

import org.oshmem.Allocator;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.SymmetricShorts;

/** Checks access to single elements of each type, on this PE and on the next. */
public final class ElementOracle {
    private ElementOracle() {}

    /** {@code p}, {@code g}, {@code get}, {@code set} and {@code fill} of each type touch just their elements. */
    public static void check(Shmem shmem, Allocator space) {
        int next = (shmem.myPe() + 1) % shmem.nPes();
        SymmetricBytes bytes = space.mallocBytes(4);
        SymmetricShorts shorts = space.mallocShorts(4);
        SymmetricInts ints = space.mallocInts(4);
        SymmetricLongs longs = space.mallocLongs(4);
        SymmetricFloats floats = space.mallocFloats(4);
        SymmetricDoubles doubles = space.mallocDoubles(4);
        bytes.slice(0, 3).fill((byte) -1);
        shorts.slice(0, 3).fill((short) -300);
        ints.slice(0, 3).fill(-70_000);
        longs.slice(0, 3).fill(Long.MIN_VALUE + 1);
        floats.slice(0, 3).fill(-0.5f);
        doubles.slice(0, 3).fill(-0.1);
        shmem.barrierAll();
        shmem.p(bytes, 1, (byte) (shmem.g(bytes, 0, next) - 1), next);
        shmem.p(shorts, 1, (short) (shmem.g(shorts, 0, next) - 1), next);
        shmem.p(ints, 1, shmem.g(ints, 0, next) - 1, next);
        shmem.p(longs, 1, shmem.g(longs, 0, next) - 1, next);
        shmem.p(floats, 1, shmem.g(floats, 0, next) * 2, next);
        shmem.p(doubles, 1, shmem.g(doubles, 0, next) * 2, next);
        shmem.barrierAll();
        bytes.set(0, bytes.get(1));
        shorts.set(0, shorts.get(1));
        ints.set(0, ints.get(1));
        longs.set(0, longs.get(1));
        floats.set(0, floats.get(1));
        doubles.set(0, doubles.get(1));
        expect(bytes, Span.of(new byte[] {-2, -2, -1, 0}));
        expect(shorts, Span.of(new short[] {-301, -301, -300, 0}));
        expect(ints, Span.of(new int[] {-70_001, -70_001, -70_000, 0}));
        expect(longs, Span.of(new long[] {Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1, 0}));
        expect(floats, Span.of(new float[] {-1f, -1f, -0.5f, 0f}));
        expect(doubles, Span.of(new double[] {-0.2, -0.2, -0.1, 0}));
    }

    private static <T> void expect(Span<T> actual, Span<T> expected) {
        Bytes.expect(Bytes.read(actual), Bytes.read(expected), "the " + actual.type() + "s");
    }
}
