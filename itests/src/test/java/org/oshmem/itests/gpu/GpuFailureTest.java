package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Cmp;
import org.oshmem.JobFailedException;
import org.oshmem.MessageGroup;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.itests.model.StreamRing;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.testkit.model.KernelChecks;

/** Whatever goes wrong ends the job with its cause, releases every kernel and stream, and leaves the GPU usable. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // the first that runs a kernel compiles it
class GpuFailureTest {
    @BeforeEach
    void needsGpu() {
        Needs.gpu();
    }

    private static void assertFails(String settings, String cause, Shmem.Program program) {
        assertThatThrownBy(() -> TestJob.run(3, settings, program))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining(cause);
        TestJob.run(3, settings, StreamRing::passRoundARing);
    }

    private static void goWrong(String how) throws InterruptedException {
        if (how.equals("threw")) {
            Thread.sleep(200);
            throw new IllegalStateException("boom");
        }
    }

    /** The waits are a barrier, a wait on a word, and a loop of tests. */
    @ParameterizedTest
    @CsvSource({"0,threw", "1,threw", "2,threw", "0,left"})
    void aPeThatGoesWrongReleasesKernels(int wait, String how) {
        assertFails("", "PE 1 " + how, shmem -> {
            KernelChecks checks = new KernelChecks(shmem);
            if (shmem.myPe() == 1) {
                goWrong(how);
            } else {
                checks.goWrong(wait);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({
        "3,named PE 3; it must be from 0 to 2",
        "4,8 bytes at 0x40 as a remote operand",
        "5,collective calls differ"
    })
    void aKernelsMistakeIsNamed(int mistake, String cause) {
        assertFails("", cause, shmem -> new KernelChecks(shmem).goWrong(mistake));
    }

    static Stream<Arguments> streamWaits() {
        return Stream.of("kernel", "stream")
                .flatMap(in -> Stream.of("reduce", "graph", "exchange", "signal")
                        .flatMap(call -> Stream.of("threw", "left")
                                .filter(how -> how.equals("threw") || !call.equals("signal"))
                                .map(how -> Arguments.of(in, call, how))));
    }

    /** A wait on a word names no PE, so its job must be alone in a JVM for anything to be proved. */
    @ParameterizedTest
    @CsvSource({
        "kernel,leavesAKernelWaiting,2",
        "kernel,StallPrograms.oneLeavesAndTheOthersWaitOnAStream,3",
        "stream,StallPrograms.oneLeavesAndTheOthersWaitOnAStream,3"
    })
    void aPeThatLeavesReleasesWaitsOnWords(String waitIn, String program, int nPes) throws Exception {
        String settings = "spml_cuda_wait=" + waitIn;
        Run.Result result = Launch.scenario(
                        "-n " + nPes + " --threads" + TestJob.options(settings + " spml_cuda_patience=1"), program)
                .await();
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("PE 1 left the job", "the wait in a kernel or stream of PE 0");
        TestJob.run(3, settings, StreamRing::passRoundARing);
    }

    @ParameterizedTest
    @MethodSource("streamWaits")
    void aPeThatGoesWrongReleasesStreams(String waitIn, String call, String how) {
        assertFails("spml_cuda_wait=" + waitIn, "PE 1 " + how, shmem -> {
            SymmetricLongs a = shmem.device().mallocLongs(50_000),
                    b = shmem.device().mallocLongs(50_000);
            DeviceStream stream = shmem.device().createStream();
            StreamTeam world = shmem.world().on(stream);
            DeviceGraph graph = stream.capture(() -> world.alltoall(a, b, 1));
            for (int i = 0; i < 1000 && shmem.myPe() != 1; i++) {
                switch (call) {
                    case "reduce" -> world.reduce(Op.SUM, a, b, a.length());
                    case "graph" -> graph.launch(stream);
                    case "exchange" -> world.exchange().send(a, 1).recv(b, 1).run();
                    default -> stream.signalWaitUntil(a, 0, Cmp.GE, 1);
                }
            }
            goWrong(shmem.myPe() == 1 ? how : "");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"kernel", "stream"})
    void argumentsThatOnlyTheGpuSeesAreChecked(String waitIn) {
        String settings = "spml_cuda_wait=" + waitIn;
        assertFails(settings, "PE 0 sent 3 ints, but PE 1 receives 3 floats", shmem -> {
            SymmetricInts ints = shmem.device().mallocInts(3);
            SymmetricFloats floats = shmem.device().mallocFloats(3);
            MessageGroup group = shmem.world().exchange();
            (shmem.myPe() == 0 ? group.send(ints, 1) : shmem.myPe() == 1 ? group.recv(floats, 0) : group).run();
        });
        assertFails(settings, "on PE 2, dest needs a length of 6, but has 5", shmem -> alltoallv(shmem, 0, 0, 2));
        assertFails(
                settings, "are negative, or add up to more than the 5 elements", shmem -> alltoallv(shmem, 1, -1, 1));
        assertFails(settings, "calls differ", shmem -> {
            SymmetricInts a = shmem.device().mallocInts(9);
            try (DeviceStream stream = shmem.device().createStream()) {
                DeviceGraph one = stream.capture(() -> shmem.world().on(stream).reduce(Op.SUM, a, a, 1));
                DeviceGraph two = stream.capture(() -> shmem.world().on(stream).reduce(Op.MAX, a, a, 1));
                (shmem.myPe() == 1 ? two : one).launch(stream);
            }
        });
    }

    private static void alltoallv(Shmem shmem, long... counts) {
        Device gpu = shmem.device();
        SymmetricLongs sent = gpu.mallocLongs(3),
                received = gpu.mallocLongs(3),
                dest = gpu.mallocLongs(5),
                source = gpu.mallocLongs(5);
        sent.copyFrom(Span.of(counts));
        try (DeviceStream stream = gpu.createStream()) {
            shmem.world().on(stream).alltoallv(dest, received, source, sent);
        }
    }

    /** Such an error ends the CUDA context, so the job has a JVM of its own. */
    @ParameterizedTest
    @ValueSource(strings = {"-n 2", "-n 2 --threads"})
    void aCudaErrorIsNamed(String options) throws Exception {
        if (!options.endsWith("--threads")) {
            Needs.noSoftwareNic();
        }
        Run.Result result = Launch.scenario(options, "kernelCrashes").await();
        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("CUDA_ERROR_ILLEGAL_ADDRESS");
    }
}
