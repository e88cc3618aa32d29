package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Span;
import org.oshmem.SymmetricBytes;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.TestJob;
import org.oshmem.spml.cuda.stream.HostPinsContract;

/** Long copies between the host and the GPU: in chunks for Java arrays, and directly for a registered heap. */
class GpuHostCopiesTest extends HostPinsContract {
    /** Large enough to go round the staging ring. */
    private static final int LARGE = 9 << 20;

    @BeforeEach
    void needsGpu() {
        Needs.gpu();
    }

    private static byte[] noise(int bytes, int seed) {
        byte[] data = new byte[bytes];
        new Random(seed).nextBytes(data);
        return data;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void javaArraysOfAwkwardSizesArriveWhole(int threads) {
        TestJob.run(1, "spml_cuda_copy_threads=" + threads, shmem -> {
            SymmetricBytes onGpu = shmem.device().mallocBytes(LARGE);
            for (int bytes : new int[] {(256 << 10) - 1, 256 << 10, 1_000_003, LARGE - 5}) {
                byte[] data = noise(bytes, bytes), back = new byte[bytes + 3];
                onGpu.fill((byte) 9);
                shmem.put(onGpu, 1, Span.of(data), 0, bytes, 0);
                shmem.get(Span.of(back), 1, onGpu, 0, bytes + 2, 0);
                assertThat(Arrays.mismatch(back, 2, bytes + 2, data, 0, bytes)).isEqualTo(-1);
                assertThat(new byte[] {back[0], back[1], back[bytes + 2]}).containsExactly(0, 9, 9);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theHeapIsRegisteredUntilTheJobEnds(boolean pins) {
        long[] address = new long[1];
        TestJob.run(1, "spml_cuda_pin_heap=" + pins, shmem -> {
            byte[] data = noise(3 << 20, 1);
            SymmetricBytes onHost = shmem.mallocBytes(data.length + 1).slice(1, data.length),
                    onGpu = shmem.device().mallocBytes(data.length);
            onHost.copyFrom(Span.of(data));
            for (int round = 0; round < 3; round++) {
                onGpu.copyFrom(onHost);
                onHost.fill((byte) 0);
                shmem.put(onHost, 0, onGpu, 0, data.length, 0);
                onGpu.fill((byte) 0);
            }
            assertThat(Arrays.mismatch(onHost.toArray(), data)).isEqualTo(-1);
            address[0] = onHost.segment().address();
            assertThat(isRegistered(address[0])).isEqualTo(pins);
        });
        assertThat(isRegistered(address[0])).isFalse();
    }

    @Test
    void aPeersHeapIsReachedWithoutABuffer() {
        TestJob.run(2, "", shmem -> {
            int bytes = 300_001, me = shmem.myPe();
            SymmetricBytes onHost = shmem.mallocBytes(bytes + 1),
                    onGpu = shmem.device().mallocBytes(bytes);
            onGpu.copyFrom(Span.of(noise(bytes, me)));
            shmem.put(onHost, 1, onGpu, 0, bytes, 1 - me);
            shmem.barrierAll();
            assertThat(onHost.toArray()).endsWith(noise(bytes, 1 - me));
            onGpu.fill((byte) 0);
            shmem.get(onGpu, 0, onHost, 1, bytes, 1 - me);
            assertThat(onGpu.toArray()).isEqualTo(noise(bytes, me));
            shmem.barrierAll();
        });
    }
}
