package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.oshmem.Shmem;
import org.oshmem.ShmemBuilder;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.bootstrap.EmbeddedBootstrap;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.util.LauncherProperties;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.BootstrapComponent;

/**
 * Implements the static methods of {@link Shmem}: it starts jobs of threads, and finds the job that a thread or a
 * process belongs to.
 */
public final class Jobs {

    /** The variables in which launchers say how many tasks they started. */
    private static final List<String> TASK_COUNTS = List.of("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS");

    /** Which PE a thread is, in a job of threads. Threads that a PE starts belong to it too. */
    private static final InheritableThreadLocal<@Nullable PeSlot> THREAD_SLOT = new InheritableThreadLocal<>();

    /** Which PE a thread is if there is no launcher. Each thread that calls init then gets a job of one PE. */
    private static final ThreadLocal<PeSlot> SOLO_SLOT = ThreadLocal.withInitial(PeSlot::new);

    /** Which PE this process is, under a launcher. */
    private static final PeSlot PROCESS_SLOT = new PeSlot();

    private Jobs() {}

    public static Shmem init() {
        return joinJob();
    }

    private static RuntimeShmem joinJob() {
        PeSlot slot = THREAD_SLOT.get();
        Bootstrap member = slot == null ? null : slot.member();
        if (slot != null && member != null) {
            return slot.join(Registry.load(slot.parameters), () -> member);
        }
        Registry registry = Registry.load();
        List<Registry.Answer<Bootstrap>> answers = registry.query(Framework.BOOTSTRAP, BootstrapComponent::query);
        if (!answers.isEmpty() && !answers.getFirst().offer().isDeclined()) {
            return PROCESS_SLOT.join(
                    registry,
                    () -> LibraryThread.adoptingThreads(answers.getFirst().offer()::take));
        }
        refuseToRunAloneAmongMany(answers);
        return SOLO_SLOT.get().join(registry, () -> new ThreadJob(1, true).member(0));
    }

    public static Shmem join(int rank, int size, ShmemBuilder.AllGather gather, Map<String, String> parameters) {
        return Pe.start(Registry.load(parameters), new EmbeddedBootstrap(rank, size, gather));
    }

    /** Returns how many tasks mpirun or srun has started, if this process is one of them; otherwise 0. */
    public static int tasksOfAnotherLauncher() {
        for (String variable : TASK_COUNTS) {
            String tasks = System.getenv().getOrDefault(variable, "");
            // Under Slurm, a single task is as likely to be an interactive shell from which the user starts a job.
            if (tasks.matches("[0-9]{1,9}") && (!tasks.equals("1") || variable.startsWith("OMPI"))) {
                return Integer.parseInt(tasks);
            }
        }
        return 0;
    }

    private static void refuseToRunAloneAmongMany(List<Registry.Answer<Bootstrap>> answers) {
        if (Integer.getInteger(LauncherProperties.LAUNCHED_PES, 1) > 1) {
            throw new McaException(
                    "oshmem run started this PE, but no bootstrap may join it to the others " + answers + ".");
        }
        for (String variable : TASK_COUNTS) {
            String tasks = System.getenv().getOrDefault(variable, "1");
            if (!tasks.equals("1")) {
                throw new McaException(
                        variable + " is " + tasks + ", but no bootstrap can join these tasks into one job " + answers
                                + ". Use a launcher with PMIx, such as srun --mpi=pmix, or on one host oshmem run -n "
                                + tasks + ".");
            }
        }
    }

    public static boolean isInitialized() {
        PeSlot slot = THREAD_SLOT.get();
        if (slot != null && slot.member() != null) {
            return slot.openPe() != null;
        }
        return PROCESS_SLOT.openPe() != null || SOLO_SLOT.get().openPe() != null;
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
        new PeThreads(nPes, parameters).run(slot -> {
            THREAD_SLOT.set(slot);
            main.accept(requireNonNull(slot.member()).rank());
        });
    }
}
