package org.oshmem.itests;

import java.util.Random;
import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.Shmem;
import org.oshmem.Symmetric;
import org.oshmem.Team;

/** Random all-to-alls, back to back on the same arrays, each compared byte for byte with a sequential model. */
final class AlltoallModel {
    /** Makes the call under test. Strides of 1 are for the plain all-to-all too. */
    interface Caller {
        <T> void call(Symmetric<T> dest, Symmetric<T> source, int destStride, int sourceStride, int count);
    }

    private static final int MAX_STRIDE = 5;
    private static final int MARGIN = 9;

    private AlltoallModel() {}

    static Caller blocking(Team team) {
        return new Caller() {
            @Override
            public <T> void call(Symmetric<T> dest, Symmetric<T> source, int destStride, int sourceStride, int count) {
                if (destStride == 1 && sourceStride == 1 && count % 3 != 0) {
                    team.alltoall(dest, source, count);
                } else {
                    team.alltoalls(dest, source, destStride, sourceStride, count);
                }
            }
        };
    }

    static void check(Shmem shmem, Allocator allocator, Caller caller, long seed, int maxBytes) {
        for (ElementType<?> type : Raw.TYPES) {
            check(shmem, allocator, caller, type, seed + Raw.TYPES.indexOf(type), maxBytes / type.bytes());
        }
    }

    private static <T> void check(
            Shmem shmem, Allocator allocator, Caller caller, ElementType<T> type, long seed, int maxCount) {
        int me = shmem.myPe(), n = shmem.nPes(), width = type.bytes();
        Random shared = new Random(seed);
        Random own = new Random(seed + me);
        long capacity = (long) n * maxCount * MAX_STRIDE + 2 * MARGIN;
        Symmetric<T> dest = allocator.malloc(type, capacity);
        Symmetric<T> source = allocator.malloc(type, capacity);
        for (int call = 0; call < 16; call++) {
            int count = call < 4 ? call / 2 : shared.nextInt(1 + (maxCount >> shared.nextInt(10)));
            int destStride = call % 2 == 0 ? 1 : 1 + shared.nextInt(MAX_STRIDE);
            int sourceStride = call % 2 == 0 ? 1 : 1 + shared.nextInt(MAX_STRIDE);
            int to = shared.nextInt(MARGIN), from = shared.nextInt(MARGIN);
            int destExtent = count == 0 ? 0 : (n * count - 1) * destStride + 1;
            int sourceExtent = count == 0 ? 0 : (n * count - 1) * sourceStride + 1;
            long dataSeed = shared.nextLong();
            byte[] sent = Raw.random(dataSeed, me, (from + sourceExtent + MARGIN) * width);
            byte[] expected = Raw.random(~dataSeed, me, (to + destExtent + MARGIN) * width);
            Raw.write(source, sent);
            Raw.write(dest, expected);
            TestJob.dawdle(own);

            caller.call(dest.slice(to, destExtent), source.slice(from, sourceExtent), destStride, sourceStride, count);

            // The source is free at once: a peer that still read it would get these zeros.
            byte[] after = Raw.read(source.slice(0, sent.length / width));
            Raw.write(source, new byte[sent.length]);
            byte[] actual = Raw.read(dest.slice(0, expected.length / width));
            for (int pe = 0; pe < n; pe++) {
                byte[] theirs = Raw.random(dataSeed, pe, sent.length);
                for (int k = 0; k < count; k++) {
                    System.arraycopy(
                            theirs,
                            (from + (me * count + k) * sourceStride) * width,
                            expected,
                            (to + (pe * count + k) * destStride) * width,
                            width);
                }
            }
            String what = "seed %d call %d: %d %ss, strides %d and %d"
                    .formatted(seed, call, count, type, destStride, sourceStride);
            Raw.assertSame(actual, expected, what);
            Raw.assertSame(after, sent, "the source, " + what);
        }
        shmem.free(source);
        shmem.free(dest);
    }
}
