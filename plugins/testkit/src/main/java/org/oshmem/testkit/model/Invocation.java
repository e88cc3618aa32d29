package org.oshmem.testkit.model;

import java.util.Random;
import org.oshmem.NonBlockingTeam;
import org.oshmem.Op;
import org.oshmem.Request;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.StreamTeam;

/** One member's arguments for a {@link Step} on symmetric arrays, and the three ways to make the call. */
public final class Invocation<T> {
    private final Step step;
    private final Outcome outcome;
    private final Symmetric<T> room;
    private final Symmetric<T> dest;
    private final Symmetric<T> source;
    private final Span<T> anySource;
    private final long[] sendCounts;
    private final long[] recvCounts;

    /**
     * Made by {@link CollectiveOracle}.
     *
     * @param room dest and what follows it
     * @param anySource source, or a Java array with the same data
     */
    Invocation(Step step, Outcome outcome, Symmetric<T> room, Symmetric<T> source, Span<T> anySource) {
        this.step = step;
        this.outcome = outcome;
        this.room = room;
        this.dest = room.slice(0, outcome.destLength);
        this.source = source;
        this.anySource = anySource;
        this.sendCounts = outcome.sendCounts();
        this.recvCounts = new long[sendCounts.length];
    }

    /** What is called. */
    public Step step() {
        return step;
    }

    /** Exactly as long as the result. */
    public Symmetric<T> dest() {
        return dest;
    }

    /** Exactly as long as the input. */
    public Symmetric<T> source() {
        return source;
    }

    /** For an alltoallv. */
    public long[] sendCounts() {
        return sendCounts;
    }

    /** For an alltoallv to fill in. */
    public long[] recvCounts() {
        return recvCounts;
    }

    /** Mostly blocks, and sometimes waits for a non-blocking call: members may mix the two. */
    public void callOn(Team team, Random own) {
        if (own.nextInt(5) == 0) {
            start(team.nonBlocking()).await();
        } else {
            call(team);
        }
    }

    void call(Team team) {
        Op op = step.reduction().op();
        int count = step.count();
        switch (step.kind().toString()) {
            case "barrier" -> team.barrier();
            case "broadcast" -> team.broadcast(dest, source, count, outcome.root);
            case "fcollect" -> team.fcollect(dest, source, count);
            case "collect" -> expectTotal(team.collect(dest, source, sendCounts[0]));
            case "alltoall" -> team.alltoall(dest, source, count);
            case "alltoalls" -> team.alltoalls(dest, source, step.destStride(), step.sourceStride(), count);
            case "alltoallv" -> team.alltoallv(dest, recvCounts, anySource, sendCounts);
            case "reduce" -> team.reduce(op, dest, source, count);
            case "reduce_scatter" -> team.reduceScatter(op, dest, source, count);
            case "inscan" -> team.inscan(op, dest, source, count);
            case "exscan" -> team.exscan(op, dest, source, count);
            default -> throw Outcome.unknown(step);
        }
    }

    Request start(NonBlockingTeam team) {
        Op op = step.reduction().op();
        int count = step.count();
        return switch (step.kind().toString()) {
            case "barrier" -> team.barrier();
            case "broadcast" -> team.broadcast(dest, source, count, outcome.root);
            case "fcollect" -> team.fcollect(dest, source, count);
            case "collect" -> team.collect(dest, source, sendCounts[0]);
            case "alltoall" -> team.alltoall(dest, source, count);
            case "alltoalls" -> team.alltoalls(dest, source, step.destStride(), step.sourceStride(), count);
            case "alltoallv" -> team.alltoallv(dest, recvCounts, anySource, sendCounts);
            case "reduce" -> team.reduce(op, dest, source, count);
            case "reduce_scatter" -> team.reduceScatter(op, dest, source, count);
            case "inscan" -> team.inscan(op, dest, source, count);
            case "exscan" -> team.exscan(op, dest, source, count);
            default -> throw Outcome.unknown(step);
        };
    }

    /** The caller copies {@link #sendCounts} to {@code sent}, and afterwards {@code received} to {@link #recvCounts}. */
    public void enqueueOn(StreamTeam team, SymmetricLongs sent, SymmetricLongs received) {
        Op op = step.reduction().op();
        int count = step.count();
        switch (step.kind().toString()) {
            case "barrier" -> team.barrier();
            case "broadcast" -> team.broadcast(dest, source, count, outcome.root);
            case "fcollect" -> team.fcollect(dest, source, count);
            case "collect" -> expectTotal(team.collect(dest, source, sendCounts[0]));
            case "alltoall" -> team.alltoall(dest, source, count);
            case "alltoalls" -> team.alltoalls(dest, source, step.destStride(), step.sourceStride(), count);
            case "alltoallv" -> team.alltoallv(room.slice(0, (long) sendCounts.length * count), received, source, sent);
            case "reduce" -> team.reduce(op, dest, source, count);
            case "reduce_scatter" -> team.reduceScatter(op, dest, source, count);
            case "inscan" -> team.inscan(op, dest, source, count);
            case "exscan" -> team.exscan(op, dest, source, count);
            default -> throw Outcome.unknown(step);
        }
    }

    private void expectTotal(long total) {
        if (total != dest.length()) {
            throw new AssertionError("collect returned " + total + ", and should return " + dest.length());
        }
    }
}
