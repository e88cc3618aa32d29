package org.oshmem.runtime.stall;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Who waits for whom, by the PEs' answers to one question. The answers were not made at one moment, so this only suspects. */
final class WaitGraph {
    /**
     * PEs that seem unable ever to move.
     *
     * @param what such as "deadlock: PEs 0-1 wait for each other"
     * @param blocked the PEs that must all be shown to stand still, to prove it
     * @param doubt why it cannot be proved, such as "PE 0 has other threads"; empty if it can
     */
    record Suspicion(int culprit, String what, Set<Integer> blocked, String doubt) {}

    private final SortedMap<Integer, Answer> answers;
    private final int nPes;

    WaitGraph(SortedMap<Integer, Answer> answers, int nPes) {
        this.answers = answers;
        this.nPes = nPes;
    }

    /** One that can be proved, if there is one. */
    @Nullable
    Suspicion suspicion() {
        Set<Integer> stuck = stuck();
        Suspicion provable = among(stuck);
        if (provable != null) {
            return provable;
        }
        Set<Integer> waiting = new TreeSet<>(answers.keySet());
        waiting.removeIf(pe -> !hasLeft(pe) && blockage(pe).id() == 0);
        Suspicion unproved = among(waiting);
        return unproved == null
                ? null
                : new Suspicion(unproved.culprit(), unproved.what(), unproved.blocked(), doubt(unproved.blocked()));
    }

    private boolean hasLeft(int pe) {
        return requireNonNull(answers.get(pe)).hasLeft();
    }

    private Blockage blockage(int pe) {
        Answer answer = answers.get(pe);
        return answer == null ? Blockage.none() : answer.blockage();
    }

    /** The largest set of PEs each of which has left, or can be freed only by others of the set. */
    private Set<Integer> stuck() {
        Set<Integer> stuck = new TreeSet<>(answers.keySet());
        stuck.removeIf(pe -> !hasLeft(pe) && !blockage(pe).isCertain());
        // A PE whose thread waits on the host may still have a kernel running, which can write a word on any GPU.
        boolean areGpusStill =
                stuck.stream().allMatch(pe -> hasLeft(pe) || blockage(pe).isOnGpu());
        for (boolean hasShrunk = true; hasShrunk; ) {
            boolean isEveryone = stuck.size() == nPes;
            hasShrunk = stuck.removeIf(pe -> {
                Blockage own = blockage(pe);
                return !stuck.containsAll(own.pes())
                        || (own.isOnWord() && !isEveryone)
                        || (own.isOnGpu() && !areGpusStill);
            });
        }
        return stuck;
    }

    private @Nullable Suspicion among(Set<Integer> pes) {
        List<Integer> ring = ring(pes);
        if (!ring.isEmpty()) {
            String who = StallReport.names(ring) + (ring.size() == 1 ? " waits for itself" : " wait for each other");
            return new Suspicion(Collections.min(ring), "deadlock: " + who, reachableFrom(ring), "");
        }
        // Waits on words count only once a PE has left: while all are there, something outside the job may write them.
        List<Integer> left = pes.stream().filter(this::hasLeft).toList();
        List<Integer> onWords =
                pes.stream().filter(pe -> blockage(pe).isOnWord()).toList();
        if (pes.size() < nPes || left.isEmpty() || onWords.isEmpty()) {
            return null;
        }
        int waiter = onWords.getFirst();
        return new Suspicion(
                left.getFirst(),
                StallReport.names(left) + " left the job (ended early or threw), and no PE is left to end the wait "
                        + (blockage(waiter).isOnGpu() ? "in a kernel or stream " : "") + "of PE " + waiter,
                reachableFrom(onWords),
                "");
    }

    /**
     * PEs that each wait for the next. Members of one collective call do not make a ring by themselves, because there a
     * plugin's word on whom it waits for is only a hint.
     */
    private List<Integer> ring(Set<Integer> pes) {
        for (int pe : pes) {
            long callId = blockage(pe).callId();
            for (int next : blockage(pe).pes()) {
                List<Integer> way = callId == 0 || callId != blockage(next).callId() ? way(next, pe, pes) : List.of();
                if (!way.isEmpty()) {
                    return way;
                }
            }
        }
        return List.of();
    }

    /** The PEs on a shortest chain of waits from one to another, both included; empty if there is none. */
    private List<Integer> way(int from, int to, Set<Integer> within) {
        Map<Integer, Integer> cameFrom = new HashMap<>(Map.of(from, from));
        Deque<Integer> frontier = new ArrayDeque<>(List.of(from));
        while (!frontier.isEmpty() && !cameFrom.containsKey(to)) {
            int pe = frontier.remove();
            for (int next : within.contains(pe) ? blockage(pe).pes() : List.<Integer>of()) {
                if (cameFrom.putIfAbsent(next, pe) == null) {
                    frontier.add(next);
                }
            }
        }
        List<Integer> way = new ArrayList<>();
        for (Integer pe = cameFrom.containsKey(to) ? to : null; pe != null; pe = pe == from ? null : cameFrom.get(pe)) {
            way.add(pe);
        }
        return way;
    }

    /** These PEs and all that could free them, save those that have left. */
    private Set<Integer> reachableFrom(List<Integer> starts) {
        Set<Integer> reached = new TreeSet<>(starts);
        Deque<Integer> frontier = new ArrayDeque<>(starts);
        while (!frontier.isEmpty() && reached.size() < nPes) {
            Blockage next = blockage(frontier.remove());
            for (int pe : next.isOnWord() ? answers.keySet() : next.pes()) {
                if (reached.add(pe)) {
                    frontier.add(pe);
                }
            }
        }
        reached.removeIf(pe -> answers.containsKey(pe) && hasLeft(pe));
        return reached;
    }

    private String doubt(Set<Integer> blocked) {
        for (int pe : blocked) {
            if (!blockage(pe).doubt().isEmpty()) {
                return "PE " + pe + " " + blockage(pe).doubt();
            }
        }
        return "another of their waits may still end";
    }
}
