package org.oshmem.testkit.inspect;

import java.util.concurrent.atomic.AtomicBoolean;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;

/** Says when the engine is inside a step of an algorithm, during which that must not wait. */
final class WatchedSteps extends NonBlockingAlgorithm {
    private final NonBlockingAlgorithm algorithm;
    private final AtomicBoolean isInStep;

    WatchedSteps(AlgorithmContext context, NonBlockingAlgorithm algorithm, AtomicBoolean isInStep) {
        super(context);
        this.algorithm = algorithm;
        this.isInStep = isInStep;
    }

    @Override
    public void run(Call call) {
        algorithm.run(call);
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
