package org.oshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.SymmetricShorts;

/** Random puts and gets to the next PE, with local memory of every kind, compared with a sequential model. */
final class TransferModel {
    private static final int LENGTH = 300;

    private TransferModel() {}

    static void check(Shmem shmem, Allocator remoteSpace, Allocator localSpace) {
        Raw.TYPES.forEach(type -> check(shmem, remoteSpace, localSpace, type));
    }

    private static <T> void check(Shmem shmem, Allocator remoteSpace, Allocator localSpace, ElementType<T> type) {
        int peer = (shmem.myPe() + 1) % shmem.nPes(), width = type.bytes();
        Random random = new Random(shmem.myPe() * 31L + width);
        Symmetric<T> remote = remoteSpace.malloc(type, LENGTH);
        Symmetric<T> symmetric = localSpace.malloc(type, LENGTH);
        byte[] model = new byte[LENGTH * width];
        for (int step = 0; step < 60; step++) {
            byte[] data = Raw.random(step, peer, model.length);
            Span<T> local = random.nextBoolean() ? symmetric : Raw.span(type, new byte[model.length]);
            Raw.write(local, data);
            boolean strided = random.nextBoolean();
            int remoteStride = strided ? 1 + random.nextInt(4) : 1, localStride = strided ? 1 + random.nextInt(4) : 1;
            int count = random.nextInt(step % 3 == 0 ? 3 : 60), there = random.nextInt(50), here = random.nextInt(50);
            boolean put = step % 2 == 0;
            Symmetric<T> remoteTail = remote.slice(there, LENGTH - there);
            Span<T> localTail = local.slice(here, LENGTH - here);
            if (put && strided) {
                shmem.iput(remoteTail, localTail, remoteStride, localStride, count, peer);
            } else if (put) {
                shmem.put(remote, there, local, here, count, peer);
            } else if (strided) {
                shmem.iget(localTail, remoteTail, localStride, remoteStride, count, peer);
            } else {
                shmem.get(local, here, remote, there, count, peer);
            }
            for (int i = 0; i < count; i++) {
                int inModel = (there + i * remoteStride) * width, inData = (here + i * localStride) * width;
                System.arraycopy(
                        put ? data : model, put ? inData : inModel, put ? model : data, put ? inModel : inData, width);
            }
            Raw.assertSame(Raw.read(local), data, "the local " + type + "s at step " + step);
            shmem.quiet();
            byte[] whole = new byte[model.length];
            shmem.get(Raw.span(type, whole), remote, LENGTH, peer);
            Raw.assertSame(whole, model, "the remote " + type + "s at step " + step);
        }
        shmem.free(remote);
        shmem.free(symmetric);
    }

    /** {@code p}, {@code g}, {@code get}, {@code set} and {@code fill} of each type touch just their elements. */
    static void checkElements(Shmem shmem, Allocator space) {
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
        assertThat(bytes.toArray()).containsExactly(-2, -2, -1, 0);
        assertThat(shorts.toArray()).containsExactly(-301, -301, -300, 0);
        assertThat(ints.toArray()).containsExactly(-70_001, -70_001, -70_000, 0);
        assertThat(longs.toArray()).containsExactly(Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1, 0);
        assertThat(floats.toArray()).containsExactly(-1f, -1f, -0.5f, 0f);
        assertThat(doubles.toArray()).containsExactly(-0.2, -0.2, -0.1, 0);
    }
}
