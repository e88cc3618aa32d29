package org.oshmem.testkit.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oshmem.Shmem;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceModule;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.Dim3;

/** Launches the kernels of {@code kernel_checks.cu}, and reads their reports. */
public final class KernelChecks {
    public static final String SOURCE = read();

    public static final int LARGE_BYTES = 1_300_003;

    private static final int MAX_COUNT = 3000;

    private final Shmem shmem;
    private final Device gpu;
    private final DeviceModule module;
    private final DeviceStream stream;
    private final SymmetricLongs dest;
    private final SymmetricLongs source;
    private final SymmetricLongs report;

    /** Collective. */
    public KernelChecks(Shmem shmem) {
        this.shmem = shmem;
        this.gpu = shmem.device();
        this.module = gpu.compile("kernel_checks.cu", SOURCE);
        this.stream = gpu.createStream();
        this.dest = gpu.mallocLongs(3L * shmem.nPes() * MAX_COUNT + 20);
        this.source = gpu.mallocLongs(1 << 19).slice(0, dest.length()); // in another region of the heap
        this.report = gpu.mallocLongs(2);
    }

    private static String read() {
        try (InputStream in = KernelChecks.class.getResourceAsStream("kernel_checks.cu")) {
            return new String(requireNonNull(in).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void run(String kernel, Dim3 block, Object... arguments) {
        report.fill(0);
        module.kernel(kernel)
                .launch(
                        stream,
                        new Dim3(1, 1, 1),
                        block,
                        Stream.concat(Stream.of(arguments), Stream.of(report)).toArray());
        stream.synchronize();
        if (report.get(0) != 0 || report.get(1) == 0) {
            throw new AssertionError("the kernel " + kernel + ", with " + block + " and " + List.of(arguments)
                    + (report.get(1) == 0 ? ", made no check" : ", failed at kernel_checks.cu:" + report.get(0)));
        }
    }

    /**
     * Checks each scope (thread, warp, block), and then a different scope on each member. The blocks have one warp, a
     * partial warp, or three dimensions.
     */
    public void check(Team team, int calls) {
        for (Dim3 block : List.of(new Dim3(32, 1, 1), new Dim3(45, 1, 1), new Dim3(8, 8, 8))) {
            IntStream.range(0, 4).forEach(scopes -> checkScope(team, scopes, block, calls));
        }
    }

    public void checkScope(Team team, int scopes, Dim3 block, int calls) {
        int scope = scopes < 3 ? scopes : team.myPe() % 3, maxCount = scopes % 3 == 0 ? MAX_COUNT / 6 : MAX_COUNT;
        run("collectives", block, team, scope, dest, source, maxCount, calls, 1000L * (block.x() + scopes));
        dest.set(dest.length() - 1, 0);
        team.sync();
        run("transfers", block, team, scope, dest, source, dest.slice(dest.length() - 1, 1), maxCount);
    }

    public void checkWords() {
        checkWords(100);
    }

    public void checkWords(int threads) {
        run("words", new Dim3(threads, 1, 1), gpu.mallocLongs(64));
    }

    /** Sends one PE more than 65,536 requests, so that 16-bit counters wrap around. */
    public void checkAFlood() {
        run("flood", new Dim3(12, 1, 1), gpu.mallocLongs(13), 5000);
    }

    /** Checks large puts and gets, their order, and that the end of a kernel completes its puts. */
    public void checkLargeTransfers() {
        checkLargeTransfersFrom(gpu.mallocBytes(LARGE_BYTES).deviceAddress());
        SymmetricBytes theirs = gpu.mallocBytes(80_000);
        run("bulk", new Dim3(6, 1, 1), theirs, gpu.mallocBytes(80_000));
        shmem.barrierAll();
        if (theirs.get(0) != 42) {
            throw new AssertionError("a put had not arrived after its kernel's end and a barrier");
        }
    }

    /** Checks large puts and gets whose local side is the {@link #LARGE_BYTES} at an address that kernels can use. */
    public void checkLargeTransfersFrom(long address) {
        SymmetricBytes theirs = gpu.mallocBytes(LARGE_BYTES + 1).slice(1, LARGE_BYTES);
        run("bulk_order", new Dim3(6, 1, 1), theirs, address, LARGE_BYTES, gpu.mallocLongs(1));
    }

    public void checkThatFlagsComeRound() {
        run("flags_come_round", new Dim3(64, 1, 1), dest, source);
    }

    /** {@code how} is a case of {@code goes_wrong}. */
    public void goWrong(int how) {
        module.kernel("goes_wrong").launch(stream, 1, 64, shmem, how, dest, 64L);
        stream.synchronize();
    }
}
