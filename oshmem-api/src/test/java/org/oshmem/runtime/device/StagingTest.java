package org.oshmem.runtime.device;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.transport.SymmetricRegion;

/** Staging only calls other routes, so a host region can stand in for the GPU's memory. */
class StagingTest {
    @ParameterizedTest(name = "{1} blocks of {0} bytes")
    @CsvSource({"1, 1, 0", "8, 0, 3", "3, 17, 5", "1, 4194305, 0", "1500000, 3, 7", "4194305, 2, 1"})
    void putsAndGetsMoveWhatALoopOfCopiesWould(long blockBytes, long blocks, long gap) {
        long localStride = blockBytes + gap;
        long remoteStride = blockBytes + 2 * gap;
        TestPe.run(2, pe -> {
            SymmetricRegion local = pe.newRegion(16 + blocks * remoteStride);
            SymmetricRegion remote = pe.newRegion(local.size());
            if (pe.me == 1) {
                Staging staging = new Staging(pe.world.spml, 1);
                // The pattern's period is a prime, so that a block in the wrong place shows.
                byte[] pattern = new byte[4099];
                new Random(blocks).nextBytes(pattern);
                for (long at = 0; at < local.size(); at += pattern.length) {
                    MemorySegment.copy(pattern, 0, local.segment(), JAVA_BYTE, at, (int)
                            Math.min(pattern.length, local.size() - at));
                }
                MemorySegment expected = MemorySegment.ofArray(new byte[(int) local.size()]);

                staging.putStrided(remote, 5, remoteStride, local, 3, localStride, blockBytes, blocks, 0);
                copy(expected, 5, remoteStride, local.segment(), 3, localStride, blockBytes, blocks);
                assertThat(remote.peers[0].mismatch(expected)).isEqualTo(-1);

                expected.copyFrom(local.segment());
                staging.getStrided(local, 1, localStride, remote, 5, remoteStride, blockBytes, blocks, 0);
                copy(expected, 1, localStride, remote.peers[0], 5, remoteStride, blockBytes, blocks);
                assertThat(local.segment().mismatch(expected)).isEqualTo(-1);
            }
        });
    }

    private static void copy(
            MemorySegment dest,
            long to,
            long destStride,
            MemorySegment source,
            long from,
            long sourceStride,
            long blockBytes,
            long blocks) {
        if (destStride == blockBytes && sourceStride == blockBytes) {
            MemorySegment.copy(source, from, dest, to, blocks * blockBytes);
            return;
        }
        for (long block = 0; block < blocks; block++) {
            MemorySegment.copy(source, from + block * sourceStride, dest, to + block * destStride, blockBytes);
        }
    }
}
