package org.oshmem.spml.cuda.stream;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What the library has enqueued on a stream that is being captured, in a form that can be enqueued again. */
public final class Recording {
    private final List<Consumer<CudaStream>> steps = new ArrayList<>();
    private int weight;
    private boolean hasKernel;

    /** Adds a step that corresponds to exactly one node of the captured graph. */
    public void add(Consumer<CudaStream> step) {
        steps.add(step);
    }

    void addWeight(int launches) {
        weight += launches;
    }

    void noteKernel() {
        hasKernel = true;
    }

    boolean hasKernel() {
        return hasKernel;
    }

    int nodes() {
        return steps.size();
    }

    /** How much room a launch of the graph takes in the driver's queue, counted in kernel launches. */
    int weight() {
        return Math.max(1, weight);
    }

    void replay(CudaStream stream) {
        for (Consumer<CudaStream> step : steps) {
            stream.awaitRoom();
            step.accept(stream);
        }
    }
}
