package org.oshmem.spml.cuda.stream;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What the library has enqueued on a stream that is being captured, in a form that can be enqueued again. */
public final class Recording {
    private final List<Consumer<CudaStream>> steps = new ArrayList<>();
    private int weight;
    private boolean hasKernel;

    /** A step is one node of the graph. */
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

    /** What a launch of the graph puts in a queue, in launches. */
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
