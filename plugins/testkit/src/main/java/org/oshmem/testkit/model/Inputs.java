package org.oshmem.testkit.model;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Every member's source for one {@link Step}. Nothing may change the arrays, since members may share them. */
public final class Inputs {
    /**
     * Lets the members of teams in one JVM work out each step's inputs once between them. Otherwise the model's work
     * grows with the square of a team's size, and takes longer than the calls.
     */
    public static final class Shared {
        private record Key(Step step, int members) {}

        private final Map<Key, Inputs> inUse = new ConcurrentHashMap<>();

        /** Each member of the team must ask once for each call. */
        Inputs of(Step step, int members) {
            Key key = new Key(step, members);
            Inputs inputs = inUse.computeIfAbsent(key, _ -> new Inputs(step, members));
            if (inputs.countUser() == members) {
                inUse.remove(key, inputs);
            }
            return inputs;
        }
    }

    private final Step step;
    private final List<byte[]> sources;
    private byte @Nullable [] folded;
    private int users;

    Inputs(Step step, int members) {
        int length = Outcome.extent(step.sourceBlocks(members) * step.count(), step.sourceStride());
        this.step = step;
        this.sources = IntStream.range(0, members)
                .mapToObj(pe -> Step.reduces(step.kind())
                        ? step.reduction().input(step.seed(), pe, length)
                        : Bytes.random(step.seed(), pe, length * step.type().bytes()))
                .toList();
    }

    private synchronized int countUser() {
        return ++users;
    }

    /** By member, gaps included. */
    List<byte[]> sources() {
        return sources;
    }

    /** The reduction of all members' blocks. */
    synchronized byte[] folded() {
        if (folded == null) {
            folded = step.reduction().fold(sources, 0, step.count());
        }
        return folded;
    }
}
