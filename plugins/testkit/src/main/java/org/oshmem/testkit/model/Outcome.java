package org.oshmem.testkit.model;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oshmem.spi.Collective;

/** What one member gives to a {@link Step} and must get from it, worked out sequentially. */
final class Outcome {
    final int root;

    /** The number of members. */
    final int n;

    /** Whether it takes a count for each member: {@link #blockCounts}. */
    final boolean hasUnequalBlocks;

    /** The whole source, gaps included. */
    final byte[] input;

    /** In elements, gaps included. */
    final int destLength;

    private final Step step;
    private final int me;
    private final int width;

    /** By sender and receiver, for an alltoallv. Other unequal blocks take the first column. */
    private final int[][] counts;

    private final byte[] result;

    Outcome(Step step, int me, Inputs all, Random shared) {
        this.step = step;
        this.me = me;
        this.n = all.sources().size();
        this.width = step.type().bytes();
        this.root = step.root(n);
        Collective kind = step.kind();
        this.hasUnequalBlocks = kind == Collective.COLLECT
                || ((kind == Collective.GATHER || kind == Collective.SCATTER) && shared.nextBoolean());
        this.counts = new int[n][];
        Arrays.setAll(
                counts,
                _ -> shared.ints(n, 0, 3)
                        .map(halves -> halves * step.count() / 2)
                        .toArray());
        counts[shared.nextInt(n)][0] = step.count();
        List<byte[]> inputs = all.sources();
        // Symmetric arrays are equally long on all members. A span need hold only what is sent.
        this.input = step.onSpans() && hasUnequalBlocks
                ? Arrays.copyOf(inputs.get(me), (kind == Collective.SCATTER ? blockStart(n) : blockCount(me)) * width)
                : inputs.get(me);
        this.result = resultOf(all);
        this.destLength = extent(result.length / width, step.destStride());
    }

    static int extent(int elements, int stride) {
        return elements == 0 ? 0 : (elements - 1) * stride + 1;
    }

    /** In elements, gaps included. */
    int sourceLength() {
        return input.length / width;
    }

    boolean isDestIgnored() {
        return me != root && (step.kind() == Collective.GATHER || step.kind() == Collective.REDUCE_TO);
    }

    private int blockCount(int pe) {
        return hasUnequalBlocks ? counts[pe][0] : step.count();
    }

    /** In elements. */
    int blockStart(int pe) {
        return IntStream.range(0, pe).map(this::blockCount).sum();
    }

    long[] blockCounts() {
        return IntStream.range(0, n).mapToLong(this::blockCount).toArray();
    }

    /** For a call on spans that is in place, how many elements after the start of dest the source starts. */
    int sourceInDest() {
        return switch (step.kind().toString()) {
            case "fcollect", "collect", "gather" -> blockStart(me);
            case "scatter", "reduce_scatter" -> -blockStart(me);
            default -> 0;
        };
    }

    static IllegalArgumentException unknown(Step step) {
        return new IllegalArgumentException("this release of the test kit has no model of " + step.kind());
    }

    private byte[] resultOf(Inputs all) {
        List<byte[]> inputs = all.sources();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Reduction reduction = step.reduction();
        int count = step.count();
        switch (step.kind().toString()) {
            case "barrier" -> {}
            case "broadcast" -> out.writeBytes(inputs.get(root));
            case "fcollect" -> inputs.forEach(out::writeBytes);
            case "collect", "gather" ->
                IntStream.range(0, step.kind() == Collective.COLLECT || me == root ? n : 0)
                        .forEach(pe -> out.write(inputs.get(pe), 0, blockCount(pe) * width));
            case "scatter" -> out.write(inputs.get(root), blockStart(me) * width, blockCount(me) * width);
            case "alltoall" -> inputs.forEach(theirs -> out.write(theirs, me * count * width, count * width));
            case "alltoalls" ->
                inputs.forEach(theirs -> IntStream.range(0, count)
                        .forEach(k -> out.write(theirs, (me * count + k) * step.sourceStride() * width, width)));
            case "alltoallv" ->
                IntStream.range(0, n)
                        .forEach(pe -> out.write(
                                inputs.get(pe),
                                IntStream.of(counts[pe]).limit(me).sum() * width,
                                counts[pe][me] * width));
            case "reduce" -> out.writeBytes(all.folded());
            case "reduce_to" -> out.writeBytes(reduction.fold(inputs, 0, me == root ? count : 0));
            case "reduce_scatter" -> out.writeBytes(reduction.fold(inputs, me * count, count));
            case "inscan" -> out.writeBytes(reduction.fold(inputs.subList(0, me + 1), 0, count));
            case "exscan" -> out.writeBytes(reduction.fold(inputs.subList(0, me), 0, count));
            default -> throw unknown(step);
        }
        return out.toByteArray();
    }

    /** Writes the result into an image of dest that starts at byte {@code start}, and leaves its gaps. */
    void writeResult(byte[] image, int start) {
        int run = step.destStride() == 1 ? result.length : width;
        for (int done = 0; done < result.length; done += run) {
            System.arraycopy(result, done, image, start + done * step.destStride(), run);
        }
    }

    long[] sendCounts() {
        return IntStream.of(counts[me]).asLongStream().toArray();
    }

    long[] recvCounts() {
        return Stream.of(counts).mapToLong(row -> row[me]).toArray();
    }
}
