package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oshmem.ActiveSet;
import org.oshmem.Cmp;
import org.oshmem.JobFailedException;
import org.oshmem.Op;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.TestJob;

/** Collectives on device spans, with the kernels of {@code scoll/device} and streams that run behind the host. */
abstract class KernelSpanContract extends DeviceSpanContract {
    @BeforeEach
    void needsGpu() {
        Needs.gpu();
    }

    @Override
    String settings(String stagingSize) {
        return "spml_cuda_staging_size=" + stagingSize;
    }

    @Override
    boolean hasKernels() {
        return true;
    }

    /**
     * PE 1 starts only when PE 0 has enqueued everything, so no call can have waited on the host. PE 0's second stream
     * would meanwhile overwrite the staged data of the first, if it did not wait.
     */
    @Test
    void piecesOnSeveralStreamsKeepTheirOrderWithoutTheHost() {
        TestJob.run(2, settings("4k"), shmem -> {
            Device gpu = shmem.device();
            int me = shmem.myPe();
            SymmetricLongs a = gpu.mallocLongs(700), b = gpu.mallocLongs(700), c = gpu.mallocLongs(700);
            SymmetricInts go = shmem.mallocInts(1);
            Team world = shmem.world();
            world.broadcast(a.local(), 0); // makes the staging memory, for all streams
            a.fill(1 + me);
            b.fill(10 + me);
            try (DeviceStream first = gpu.createStream();
                    DeviceStream second = gpu.createStream()) {
                shmem.barrierAll();
                if (me == 1) {
                    shmem.waitUntil(go, 0, Cmp.EQ, 1);
                }
                world.on(first).reduce(Op.SUM, a.local());
                world.on(second).reduce(Op.SUM, b.local());
                world.on(first).scatter(c.local(), b.local(), 350, 0);
                shmem.p(go, 0, 1, 1);
                world.reduceTo(Op.SUM, c.slice(350, 350).local(), a.local(), 350, 1);
                assertThat(a.toArray()).containsOnly(3);
                assertThat(c.slice(0, 350).toArray()).containsOnly(21);
                assertThat(c.slice(350, 350).toArray()).containsOnly(6L * me);
            }
        });
    }

    /** The capture is the team's first call on the GPU. Each replay depends on the one before. */
    @Test
    void aGraphIsRightOnEveryReplay() {
        TestJob.run(3, settings("4k"), shmem -> {
            Device gpu = shmem.device();
            int me = shmem.myPe();
            SymmetricLongs memory = gpu.mallocLongs(303), all = gpu.mallocLongs(600);
            SymmetricLongs mine = memory.slice(me, 300);
            Span<Long> wrapped = gpu.wrapLongs(mine.deviceAddress(), 300);
            Team team = shmem.world().splitStrided(0, 1, 3).orElseThrow();
            mine.fill(1);
            try (DeviceStream stream = gpu.createStream();
                    DeviceStream other = gpu.createStream()) {
                StreamTeam ordered = team.on(stream);
                DeviceGraph graph = stream.capture(() -> {
                    ordered.reduce(Op.SUM, wrapped);
                    assertThat(ordered.gather(all.local(), wrapped, new long[] {100, 200, 300}, 2))
                            .isEqualTo(600);
                });
                assertThat(mine.toArray()).containsOnly(1);
                for (long expected = 3; expected <= 81; expected *= 3) {
                    graph.launch(expected == 9 ? other : stream);
                    team.broadcast(all.local(), 2);
                    assertThat(LongStream.of(all.toArray()).distinct()).containsExactly(expected);
                }
                team.close();
                refuses(() -> graph.launch(stream), "the team is closed");
            }
        });
    }

    /** The root keeps its source as its destination, which is aligned though the others' are not. */
    @Test
    void anActiveSetBroadcastsToAnUnalignedSlice() {
        TestJob.run(2, "", shmem -> {
            SymmetricInts source = shmem.device().mallocInts(8192),
                    dest = shmem.device().mallocInts(8193);
            SymmetricLongs pSync = shmem.mallocLongs(ActiveSet.SYNC_SIZE);
            source.fill(7);
            shmem.barrierAll();
            shmem.activeSet(0, 0, 2).broadcast(dest.slice(1, 8192), source, 8192, 0, pSync);
            assertThat(dest.slice(1, 8192).toArray()).containsOnly(7 * shmem.myPe());
        });
    }

    @Test
    void aPeThatThrowsReleasesThePiecesThatWaitForIt() {
        assertThatThrownBy(() -> TestJob.run(2, settings("4k"), shmem -> {
                    Span<Long> data = shmem.device().mallocLongs(2000).local();
                    SymmetricInts go = shmem.mallocInts(1);
                    shmem.world().broadcast(data, 0); // makes the staging memory
                    try (DeviceStream stream = shmem.device().createStream()) {
                        if (shmem.myPe() == 0) {
                            shmem.world().on(stream).gather(data, data, 1000, 0);
                            shmem.p(go, 0, 1, 1);
                        } else {
                            shmem.waitUntil(go, 0, Cmp.EQ, 1);
                            throw new IllegalStateException("boom");
                        }
                    }
                }))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("boom");
    }
}
