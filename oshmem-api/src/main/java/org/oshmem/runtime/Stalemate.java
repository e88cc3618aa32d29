package org.oshmem.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the hang in which some PEs are in {@code close()} and all the others are stuck in waits. A PE that throws
 * inside try-with-resources looks just like that, and its exception stays unseen until close returns.
 */
final class Stalemate {
    private static final long PROOF_NANOS = 1_500_000_000;

    private final Health health;
    private final TeamControl world;
    private final Bystanders bystanders;

    private List<StatusBoard.Stuck> firstSight = List.of();
    private long firstSightNanos;

    Stalemate(Health health, TeamControl world, Bystanders bystanders) {
        this.health = health;
        this.world = world;
        this.bystanders = bystanders;
    }

    synchronized void inspect(Backoff.Watch watch, long waitId) {
        if (!bystanders.isAlone(Thread.currentThread())) {
            return;
        }
        StatusBoard board = world.board();
        board.postStuck(waitId);
        List<Integer> closing = new ArrayList<>();
        List<StatusBoard.Stuck> sight = new ArrayList<>();
        for (int pe = 0; pe < world.members().size(); pe++) {
            if (board.hasLeft(pe)) {
                closing.add(pe);
            } else {
                sight.add(board.readStuck(pe));
            }
        }
        long now = System.nanoTime();
        if (closing.isEmpty() || !sameWaits(sight)) {
            firstSight = sight;
            firstSightNanos = now;
        } else if (now - firstSightNanos > PROOF_NANOS && allLookedAgain(sight)) {
            String who = closing.size() == 1 ? "PE " + closing.getFirst() : "PEs " + closing;
            throw health.fail(
                    closing.getFirst(),
                    who + " left the job (ended early or threw), and no PE is left to end the " + watch.describe()
                            + " of PE " + health.myPe());
        }
    }

    private boolean sameWaits(List<StatusBoard.Stuck> sight) {
        return sight.size() == firstSight.size()
                && IntStream.range(0, sight.size())
                        .allMatch(
                                i -> sight.get(i).waitId() == firstSight.get(i).waitId());
    }

    /** Whether each has since found its word unchanged, more than once: then nothing was still on its way. */
    private boolean allLookedAgain(List<StatusBoard.Stuck> sight) {
        return IntStream.range(0, sight.size())
                .allMatch(i -> sight.get(i).looks() > firstSight.get(i).looks() + 2);
    }
}
