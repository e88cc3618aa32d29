package org.oshmem.runtime.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.util.ByteSizes;

/**
 * Checks that the hosts have the memory and the mappings for a new region of host memory. All members check before any
 * allocates, because a host that overcommits memory would grant the allocation, and later kill a process.
 */
final class RoomCheck {
    // Memory that is kept back, because the JVMs themselves still grow.
    private static final long MIN_RESERVE = 32L << 20;
    private static final long RESERVE_PER_JVM = 8L << 20;

    private final Path root;
    private final MappingBudget mappings;
    private final IntPredicate sharesHost;
    private final int pesOnThisHost;
    private final boolean isOneJvm;

    /** What this host's PEs may have allocated since this PE last found plenty of memory. */
    private long uncheckedBytes;

    /**
     * Reads the limits on memory from {@code proc} and {@code sys} under {@code root}.
     *
     * @param sharesHost takes world PE numbers
     */
    RoomCheck(Path root, MappingBudget mappings, IntPredicate sharesHost, int pesOnThisHost, boolean isOneJvm) {
        this.root = root;
        this.mappings = mappings;
        this.sharesHost = sharesHost;
        this.pesOnThisHost = pesOnThisHost;
        this.isOneJvm = isOneJvm;
    }

    /**
     * Returns null, or on every member the reason why some member lacks the room. Collective.
     *
     * @param holders the members that hold the region with this PE; empty if this PE gets none
     */
    @Nullable
    String firstProblem(SetupGather gather, int[] holders, long bytes) {
        long wanted = holders.length == 0 ? 0 : bytes;
        String problem = mappings.take(Math.min(holders.length, isOneJvm ? 1 : pesOnThisHost));
        if (!gather.anyOf(problem != null || mayBeShort(wanted))) {
            return null;
        }
        String shortage = shortage(gather, wanted);
        return gather.firstProblem(problem != null ? problem : shortage);
    }

    /**
     * Like {@link #firstProblem}, for a job's first region, which is made before the PEs can tell each other anything.
     * It counts only this PE's part, and leaves the others', which are small, to the reserve.
     */
    @Nullable
    String ownProblem(long bytes) {
        String problem = mappings.take(isOneJvm ? 1 : pesOnThisHost);
        if (problem != null || !mayBeShort(bytes)) {
            return problem;
        }
        for (FreeMemory free : FreeMemory.read(root)) {
            problem = problem != null ? problem : shortage(free, bytes, 1);
        }
        return problem;
    }

    private long reserve(int pes) {
        return isOneJvm ? MIN_RESERVE : Math.max(MIN_RESERVE, pes * RESERVE_PER_JVM);
    }

    /**
     * A quick test, which supposes that all the host's PEs want as much, and that all share each limit. Reading the
     * limits takes longer than making a small region, so it is put off until a quarter of the reserve is at stake.
     */
    private synchronized boolean mayBeShort(long bytes) {
        long demand = bytes * pesOnThisHost;
        long reserve = reserve(pesOnThisHost);
        uncheckedBytes = Math.min(reserve, uncheckedBytes + demand);
        if (uncheckedBytes < reserve / 4) {
            return false;
        }
        for (FreeMemory free : FreeMemory.read(root)) {
            if (demand > free.bytes() - reserve) {
                return true;
            }
        }
        uncheckedBytes = 0;
        return false;
    }

    /** The exact test, for which the members of a host tell each other their limits and what they want. Collective. */
    private @Nullable String shortage(SetupGather gather, long bytes) {
        List<FreeMemory> limits = FreeMemory.read(root);
        StringBuilder mine = new StringBuilder(Long.toString(bytes));
        limits.forEach(free -> mine.append(' ').append(free.identity()));
        int[] neighbours = IntStream.range(0, gather.members().size())
                .filter(member -> sharesHost.test(gather.members().worldPe(member)))
                .toArray();
        List<List<String>> requests = new ArrayList<>();
        for (byte[] theirs : gather.gatherInOrder(neighbours, mine.toString().getBytes(UTF_8))) {
            requests.add(List.of(new String(theirs, UTF_8).split(" ", -1)));
        }
        for (FreeMemory free : limits) {
            String identity = free.identity();
            long demand = 0;
            int pes = 0;
            for (List<String> request : requests) {
                if (request.lastIndexOf(identity) > 0) {
                    demand += Long.parseLong(request.getFirst());
                    pes++;
                }
            }
            String shortage = shortage(free, demand, pes);
            if (shortage != null) {
                return shortage;
            }
        }
        return null;
    }

    private @Nullable String shortage(FreeMemory free, long demand, int pes) {
        if (demand == 0 || demand <= free.bytes() - reserve(pes)) {
            return null;
        }
        return free + " for the " + pes + (pes == 1 ? " PE" : " PEs") + " here, too little for "
                + ByteSizes.format(demand) + " more and a reserve of " + ByteSizes.format(reserve(pes))
                + "; free arrays, close teams, or give the job more memory";
    }
}
