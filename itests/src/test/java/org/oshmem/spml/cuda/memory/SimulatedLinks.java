package org.oshmem.spml.cuda.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.spi.Job;
import org.oshmem.spi.Waiter;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;
import org.oshmem.spml.cuda.driver.Gpus;
import org.oshmem.spml.cuda.driver.Seat;

/** What a PE on GPU 0 of the simulated driver's four makes of a peer's probe. */
public abstract class SimulatedLinks {
    private record TwoProcesses(int myPe, int nPes, boolean isOneJvm, Waiter waiter) implements Job {
        @Override
        public boolean sharesHost(int pe) {
            return true;
        }
    }

    @BeforeAll
    public static void installTheDriverAsNvml() throws IOException {
        Path nvml = Path.of(System.getenv("LD_LIBRARY_PATH"), "libnvidia-ml.so.1");
        if (Files.notExists(nvml)) {
            Files.createSymbolicLink(nvml, nvml.resolveSibling("libcuda.so.1"));
        }
    }

    /** Adds options of the simulated driver, which reads those for links and versions at each call. */
    public static void with(String options, Runnable body) {
        String usual = System.getenv("SIMULATED_CUDA");
        simulate(options + " " + usual);
        try {
            body.run();
        } finally {
            simulate(usual);
        }
    }

    private static void simulate(String options) {
        NativeLibrary.getProcess().getFunction("setenv").invokeInt(new Object[] {"SIMULATED_CUDA", options, 1});
    }

    @ParameterizedTest(name = "{0} process, GPU {1}, {2}: {3}")
    @CsvSource(
            delimiter = '|',
            value = {
                "same|0|linked=1 atomic=1|atomic",
                "same|1|atomic=2|atomic",
                "same|2|atomic=2|plain",
                "same|2|linked=2|GPU 0 has no peer access to its GPU 2",
                "other|0|ipc atomic=1|atomic",
                "other|1|ipc atomic=1|plain",
                "other|1|''|must share their PID and IPC namespaces",
                "other|5|ipc atomic=8|atomic",
                "other|6|ipc atomic=4|plain",
                "other|99|ipc|plain",
                "other|7|''|its GPU is hidden from this process"
            })
    public void aTrialShowsWhatTheLinkCanDo(String process, int gpu, String options, String expected) {
        CudaContext context = Gpus.start(true).context(0);
        Seat peer = new Seat(
                process.equals("same") ? context.seat.process() : new UUID(0, 0),
                new UUID((long) gpu << 56, 0),
                gpu == 99 ? "" : "0000:%02x:00.0".formatted(gpu), // NVML does not find GPU 99
                false);
        ByteBuffer probe = peer.writeTo(ByteBuffer.allocate(256).putInt(1))
                .put(new byte[Driver.CU_IPC_HANDLE_SIZE])
                .flip();
        DevicePool pool = new DevicePool(context);
        try (DevicePool.Piece sample = pool.allocate(8)) {
            PeerTable table =
                    new PeerTable(new TwoProcesses(0, 2, false, null), context, new Pretence(0, false, false), sample);
            with(options, () -> {
                Throwable refusal = catchThrowable(() -> table.tryProbe(probe));
                assertThat(refusal != null ? refusal.getMessage() : table.hasAtomicLinks() ? "atomic" : "plain")
                        .contains(expected);
            });
            assertThat(table.placement().shareOf(16).sharers()).isEqualTo(gpu == 0 ? 2 : 1);
        } finally {
            pool.close();
        }
    }

    @Test
    public void aSlabThatMayStillBeMappedIsFreedOnlyWhenMemoryRunsOut() {
        CudaContext context = Gpus.start(true).context(0);
        Slab slab = new Slab(context, 1);
        assertThat(Slab.borrow(slab.id)).isSameAs(slab);
        slab.abandon();
        slab.release();
        slab.release();
        assertThat(Slab.borrow(slab.id)).isNull();
        assertThat(context.whyNotMemory(slab.address, 1)).isNull();
        with(
                "full",
                () -> assertThat(catchThrowable(() -> new Slab(context, 1))).hasMessageContaining("cuMemAlloc"));
        assertThat(context.whyNotMemory(slab.address, 1)).isEqualTo("that is not GPU memory");
    }
}
