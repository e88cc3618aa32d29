package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.oshmem.Shmem;
import org.oshmem.SymmetricInts;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceModule;
import org.oshmem.device.DeviceStream;

/** Kernels of two PEs that provoke what only a NIC does. Each takes an array of zeros and a count. */
final class NicChecks {
    private static final String SOURCE = """
            #include "oshmem.cuh"
            using namespace oshmem;

            // The second write to each word is inline, from the heap, or with a signal.
            extern "C" __global__ void overwrite(Shmem shmem, int* words, int count) {
                int other = 1 - shmem.my_pe(), *two = words + count;
                for (int i = 0; i < 8; i++) two[i] = 2;
                for (int i = 0; i < count; i += 8) {
                    shmem.p(words + i, 1, other);
                    shmem.fence();
                    if (i % 3 == 0) shmem.p(words + i, 2, other);
                    if (i % 3 == 1) shmem.put_nbi(Thread(), words + i, two, 8, other);
                    if (i % 3 == 2) shmem.put_signal_nbi(Thread(), words + i, two, 8, (u64*)(two + 8), 1, SignalOp::ADD, other);
                }
            }

            // Blocks 1 and 2 of both PEs count in a short of PE 0, while its block 0 stores into the next one.
            extern "C" __global__ void count_beside_stores(Shmem shmem, int* words, int count) {
                volatile short* pair = (short*)words;
                if (Block().index() != 0) {
                    for (int i = 0; i < count; i++) shmem.p(words + 2 + shmem.atomic_fetch_inc((short*)words, 0), 1, 0);
                    return;
                }
                if (shmem.my_pe() != 0) return;
                u64 deadline = detail::nanoseconds() + 10000000000;
                for (int value = 1; pair[0] != 4 * count && detail::nanoseconds() < deadline; value = value % 30000 + 1) {
                    pair[1] = value;
                    for (int i = 0; i < 20; i++) detail::relax();
                    if (pair[1] != value) words[1]++;
                }
            }

            // Nothing looks at the completions until the NIC has had time to write them all.
            extern "C" __global__ void burst(Shmem shmem, int* words, int count) {
                for (int i = 0; i < count; i++) shmem.p(words + i, 1, 1 - shmem.my_pe());
                for (int i = 0; i < count; i++) shmem.wait_until(words + i, Cmp::EQ, 1);
                for (u64 start = detail::nanoseconds(); detail::nanoseconds() - start < 2000000;) detail::relax();
            }

            extern "C" __global__ void put_or_get(Shmem shmem, int* words, int gets) {
                if (shmem.my_pe() != 0) return;
                gets ? shmem.get_nbi(Thread(), words + 1, words, 1, 1) : shmem.p(words, 7, 1);
            }
            """;

    private final Shmem shmem;
    private final Device gpu;
    private final DeviceModule module;

    NicChecks(Shmem shmem) {
        this.shmem = shmem;
        this.gpu = shmem.device();
        this.module = gpu.compile(SOURCE);
    }

    private int[] run(String kernel, int blocks, SymmetricInts words, int count) {
        shmem.barrierAll();
        try (DeviceStream stream = gpu.createStream()) {
            module.kernel(kernel).launch(stream, blocks, 1, words, count);
        }
        shmem.barrierAll();
        return words.toArray();
    }

    void checkFences() {
        int count = 8 * 30;
        int[] words = run("overwrite", 1, gpu.mallocInts(count + 10), count);
        assertThat(IntStream.range(0, count / 8).map(i -> words[8 * i])).containsOnly(2);
    }

    void checkShorts() {
        int count = 25;
        int[] words = run("count_beside_stores", 3, gpu.mallocInts(2 + 4 * count), count);
        if (shmem.myPe() == 0) {
            assertThat(words[1]).as("stores that were undone").isZero();
            assertThat(IntStream.of(words).skip(2)).as("each count was fetched").containsOnly(1);
        }
    }

    void checkBursts(int puts) {
        assertThat(run("burst", 1, gpu.mallocInts(puts), puts)).containsOnly(1);
    }

    /** The host's copies stand for the loads of another GPU. */
    void checkVisibility(Runnable holdWritesBack) {
        SymmetricInts words = gpu.mallocInts(2);
        if (shmem.myPe() == 0) {
            holdWritesBack.run();
        }
        assertThat(run("put_or_get", 1, words, 0)).containsExactly(7 * shmem.myPe(), 0);
        assertThat(run("put_or_get", 1, words, 1)).containsExactly(7 * shmem.myPe(), 7 - 7 * shmem.myPe());
    }
}
