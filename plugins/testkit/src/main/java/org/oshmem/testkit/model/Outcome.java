package org.oshmem.testkit.model;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What one member gives to a {@link Step} and must get from it, worked out sequentially. */
final class Outcome {
    final int root;

    /** The whole source, gaps included. */
    final byte[] input;

    /** In elements, gaps included. */
    final int destLength;

    private final Step step;
    private final int me;
    private final int n;
    private final int width;

    /** By sender and receiver, for an alltoallv. A collect takes the first column. */
    private final int[][] counts;

    private final byte[] result;

    Outcome(Step step, int me, int n, Random shared) {
        this.step = step;
        this.me = me;
        this.n = n;
        this.width = step.type().bytes();
        this.root = shared.nextInt(n);
        this.counts = new int[n][];
        Arrays.setAll(
                counts,
                _ -> shared.ints(n, 0, 3)
                        .map(halves -> halves * step.count() / 2)
                        .toArray());
        counts[root][0] = step.count();
        int sourceLength = extent(step.sourceBlocks(n) * step.count(), step.sourceStride());
        List<byte[]> inputs = IntStream.range(0, n)
                .mapToObj(pe -> Step.reduces(step.kind())
                        ? step.reduction().input(step.seed(), pe, sourceLength)
                        : Bytes.random(step.seed(), pe, sourceLength * width))
                .toList();
        this.input = inputs.get(me);
        this.result = resultOf(inputs);
        this.destLength = extent(result.length / width, step.destStride());
    }

    private static int extent(int elements, int stride) {
        return elements == 0 ? 0 : (elements - 1) * stride + 1;
    }

    static IllegalArgumentException unknown(Step step) {
        return new IllegalArgumentException("this release of the test kit has no model of " + step.kind());
    }

    private byte[] resultOf(List<byte[]> inputs) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Reduction reduction = step.reduction();
        int count = step.count();
        switch (step.kind().toString()) {
            case "barrier" -> {}
            case "broadcast" -> out.writeBytes(inputs.get(root));
            case "fcollect" -> inputs.forEach(out::writeBytes);
            case "collect" -> IntStream.range(0, n).forEach(pe -> out.write(inputs.get(pe), 0, counts[pe][0] * width));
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
            case "reduce" -> out.writeBytes(reduction.fold(inputs, 0, count));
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
