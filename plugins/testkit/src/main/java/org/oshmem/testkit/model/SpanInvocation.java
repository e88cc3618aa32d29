package org.oshmem.testkit.model;

import java.util.Arrays;
import java.util.Random;
import org.oshmem.NonBlockingTeam;
import org.oshmem.Op;
import org.oshmem.Request;
import org.oshmem.Span;
import org.oshmem.Team;
import org.oshmem.spi.Collective;

/** One member's arguments for a {@link Step} on any spans, and the two ways to make the call. */
record SpanInvocation<T>(Step step, Outcome outcome, Span<T> dest, Span<T> source) {
    /** Mostly blocks, and sometimes waits for a non-blocking call: members may mix the two. */
    void callOn(Team team, Random own) {
        long[] counts = knownCounts(team.myPe());
        if (own.nextInt(5) == 0) {
            start(team.nonBlocking(), counts).await();
        } else {
            call(team, counts);
        }
    }

    void call(Team team) {
        call(team, knownCounts(team.myPe()));
    }

    Request start(Team team) {
        return start(team.nonBlocking(), knownCounts(team.myPe()));
    }

    /** Only the sender of a block knows its count. */
    private long[] knownCounts(int me) {
        long[] all = outcome.blockCounts();
        boolean scatters = step.kind() == Collective.SCATTER;
        Arrays.setAll(all, pe -> (scatters ? outcome.root : pe) == me ? all[pe] : 0);
        return all;
    }

    private void call(Team team, long[] counts) {
        Op op = step.reduction().op();
        int count = step.count(), root = outcome.root;
        switch (step.kind() + (outcome.hasUnequalBlocks ? " unequal" : "")) {
            case "broadcast" -> team.broadcast(dest, source, count, root);
            case "fcollect" -> team.fcollect(dest, source, count);
            case "collect unequal" -> team.collect(dest, source, source.length());
            case "alltoall" -> team.alltoall(dest, source, count);
            case "reduce" -> team.reduce(op, dest, source, count);
            case "reduce_scatter" -> team.reduceScatter(op, dest, source, count);
            case "inscan" -> team.inscan(op, dest, source, count);
            case "exscan" -> team.exscan(op, dest, source, count);
            case "gather" -> team.gather(dest, source, count, root);
            case "gather unequal" -> team.gather(dest, source, counts, root);
            case "scatter" -> team.scatter(dest, source, count, root);
            case "scatter unequal" -> team.scatter(dest, source, counts, root);
            case "reduce_to" -> team.reduceTo(op, dest, source, count, root);
            default -> throw Outcome.unknown(step);
        }
    }

    private Request start(NonBlockingTeam team, long[] counts) {
        Op op = step.reduction().op();
        int count = step.count(), root = outcome.root;
        return switch (step.kind() + (outcome.hasUnequalBlocks ? " unequal" : "")) {
            case "broadcast" -> team.broadcast(dest, source, count, root);
            case "fcollect" -> team.fcollect(dest, source, count);
            case "collect unequal" -> team.collect(dest, source, source.length());
            case "alltoall" -> team.alltoall(dest, source, count);
            case "reduce" -> team.reduce(op, dest, source, count);
            case "reduce_scatter" -> team.reduceScatter(op, dest, source, count);
            case "inscan" -> team.inscan(op, dest, source, count);
            case "exscan" -> team.exscan(op, dest, source, count);
            case "gather" -> team.gather(dest, source, count, root);
            case "gather unequal" -> team.gather(dest, source, counts, root);
            case "scatter" -> team.scatter(dest, source, count, root);
            case "scatter unequal" -> team.scatter(dest, source, counts, root);
            case "reduce_to" -> team.reduceTo(op, dest, source, count, root);
            default -> throw Outcome.unknown(step);
        };
    }
}
