package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.Shmem;
import org.oshmem.ShmemBuilder;
import org.oshmem.mca.Offer;
import org.oshmem.runtime.bootstrap.EmbeddedBootstrap;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.util.Log;
import org.oshmem.spi.Bootstrap;

/** Implements the static methods of {@link Shmem}: it starts jobs, or returns the PE that a thread belongs to. */
public final class Jobs {
    private static final AtomicBoolean HAS_WARNED_OF_LONE_PE = new AtomicBoolean();
    private static final AtomicBoolean HAS_WARNED_OF_THREADS = new AtomicBoolean();

    private Jobs() {}

    public static Shmem init() {
        return joinJob();
    }

    private static RuntimeShmem joinJob() {
        List<PeSlot> meant = PeSlots.meant();
        if (meant.size() > 1) {
            throw new IllegalStateException(
                    "Shmem.init: the thread \"" + Thread.currentThread().getName()
                            + "\" could mean any of " + meant.size() + " PEs of this JVM. Pass it the Shmem of its PE."
                            + " For a separate job, call Shmem.run(1, program).");
        }
        RuntimeShmem pe = meant.isEmpty() ? null : join(meant.getFirst());
        return pe != null ? pe : joinLauncherOrRunAlone();
    }

    /** Returns null if the slot has no open PE, and cannot start one. */
    private static @Nullable RuntimeShmem join(PeSlot slot) {
        Registry registry = Registry.load(slot.parameters);
        Bootstrap member = slot.member();
        return member != null ? slot.join(registry, () -> member) : slot.nest(registry);
    }

    private static RuntimeShmem joinLauncherOrRunAlone() {
        Registry registry;
        try {
            registry = Registry.load();
        } catch (RuntimeException | Error e) {
            Launchers.abortAtExit(e);
            throw e;
        }
        Offer<Bootstrap> offer = Launchers.offer(registry);
        if (offer != null) {
            return PeSlots.PROCESS.join(registry, () -> LibraryThread.adoptingThreads(offer::take));
        }
        if (PeSlots.hasJobOfSeveral() && !HAS_WARNED_OF_LONE_PE.getAndSet(true)) {
            Log.warn("The thread \"" + Thread.currentThread().getName() + "\" starts a separate job of one PE, while a"
                    + " job of several is open in this JVM. If it works for that job, pass it the Shmem of its PE."
                    + " If not, Shmem.run(1, program) avoids this warning.");
        }
        return open(Map.of(), registry, () -> new ThreadJob(1, true).member(0));
    }

    /** Starts a PE that belongs to the calling thread. */
    private static RuntimeShmem open(Map<String, String> parameters, Registry registry, Supplier<Bootstrap> bootstrap) {
        PeSlot slot = new PeSlot(parameters);
        PeSlots.list(slot);
        try {
            RuntimeShmem pe = slot.join(registry, bootstrap);
            pe.lifecycle.onRelease(() -> PeSlots.remove(slot));
            PeSlots.opened(slot);
            return pe;
        } catch (RuntimeException | Error e) {
            PeSlots.remove(slot);
            throw e;
        }
    }

    public static Shmem join(int rank, int size, ShmemBuilder.AllGather gather, Map<String, String> parameters) {
        Registry registry;
        try {
            registry = Registry.load(parameters);
        } catch (RuntimeException | Error e) {
            EmbeddedBootstrap.withdraw(rank, size, gather, e);
            throw e;
        }
        int timeoutSeconds = registry.base().get(BaseParams.TIMEOUT);
        return open(Map.copyOf(parameters), registry, () -> EmbeddedBootstrap.join(rank, size, gather, timeoutSeconds));
    }

    public static boolean isInitialized() {
        return PeSlots.meant().stream().anyMatch(PeSlot::isOpen);
    }

    /** Whether this process is a PE of a launcher's job, and that PE is open. */
    public static boolean isLaunchedPeOpen() {
        return PeSlots.PROCESS.isOpen();
    }

    public static void run(Shmem.Program program) {
        requireNonNull(program, "program");
        try (RuntimeShmem pe = joinJob()) {
            try {
                program.run(pe);
            } catch (Throwable thrown) {
                throw pe.lifecycle.health.failBecauseOf(thrown);
            }
        }
    }

    public static void run(int nPes, Shmem.Program program) {
        int launched = Launchers.launchedPes();
        if (launched > 1 && !HAS_WARNED_OF_THREADS.getAndSet(true)) {
            Log.warn("Shmem.run(" + nPes + ", program) starts a separate job of threads, inside one of the " + launched
                    + " PEs that the launcher started. To join the launcher's job, call Shmem.run(program).");
        }
        run(nPes, Map.of(), program);
    }

    /** Runs PEs as threads, with parameters that hold for this job alone, as {@code --mca} would give them. */
    public static void run(int nPes, Map<String, String> parameters, Shmem.Program program) {
        requireNonNull(program, "program");
        runThreads(nPes, parameters, _ -> run(program));
    }

    /** Runs {@code main} with each PE's number, on a thread of its own. There, {@link Shmem#init} joins them. */
    public static void runThreads(int nPes, IntConsumer main) {
        runThreads(nPes, Map.of(), main);
    }

    private static void runThreads(int nPes, Map<String, String> parameters, IntConsumer main) {
        if (nPes < 1 || nPes > PeThreads.MAX_PES) {
            throw new IllegalArgumentException("run: nPes is " + nPes + "; it must be from 1 to " + PeThreads.MAX_PES);
        }
        // Load the settings here first, so that a bad one is thrown to the caller and not reported as a PE's failure.
        Registry.load(parameters);
        new PeThreads(nPes, parameters)
                .run(slot -> main.accept(requireNonNull(slot.member()).rank()));
    }
}
