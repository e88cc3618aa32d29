package org.oshmem.testkit.inspect;

import java.util.concurrent.atomic.AtomicBoolean;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;

/**
 * Says when the engine is inside a step of an algorithm, during which that must not wait. A blocking call takes the same
 * steps, unless the algorithm has a {@code run} of its own.
 */
final class WatchedSteps extends NonBlockingAlgorithm {
    private final NonBlockingAlgorithm algorithm;
    private final AtomicBoolean isInStep;
    private final boolean hasOwnRun;

    WatchedSteps(AlgorithmContext context, NonBlockingAlgorithm algorithm, AtomicBoolean isInStep) {
        super(context);
        this.algorithm = algorithm;
        this.isInStep = isInStep;
        try {
            this.hasOwnRun =
                    algorithm.getClass().getMethod("run", Call.class).getDeclaringClass() != NonBlockingAlgorithm.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("an algorithm has no run", e);
        }
    }

    @Override
    public void run(Call call) {
        if (hasOwnRun) {
            algorithm.run(call);
        } else {
            super.run(call);
        }
    }

    @Override
    public boolean canStart(Call call) {
        return algorithm.canStart(call);
    }

    @Override
    public void start(Call call) {
        isInStep.set(true);
        algorithm.start(call);
        isInStep.set(false);
    }

    @Override
    public int progress(Call call) {
        isInStep.set(true);
        int result = algorithm.progress(call);
        isInStep.set(false);
        return result;
    }
}
