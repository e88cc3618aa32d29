package org.oshmem.scoll.sm;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;

/** Puts off making an algorithm that keeps objects for other members. In a large team they fill much of the Java heap. */
final class OnFirstCall extends NonBlockingAlgorithm {
    private static final int MAX_SMALL_TEAM = 64;

    private final AlgorithmContext context;
    private final Function<AlgorithmContext, Algorithm> factory;
    private @Nullable Algorithm made;

    private OnFirstCall(AlgorithmContext context, Function<AlgorithmContext, Algorithm> factory) {
        super(context);
        this.context = context;
        this.factory = factory;
    }

    /** The factory must not communicate. */
    static Function<AlgorithmContext, Algorithm> ifLarge(Function<AlgorithmContext, Algorithm> factory) {
        return context ->
                context.group().nPes() <= MAX_SMALL_TEAM ? factory.apply(context) : new OnFirstCall(context, factory);
    }

    private Algorithm made() {
        if (made == null) {
            made = factory.apply(context);
        }
        return made;
    }

    @Override
    public void run(Call call) {
        made().run(call);
    }

    @Override
    public boolean canStart(Call call) {
        return made() instanceof NonBlockingAlgorithm inSteps && inSteps.canStart(call);
    }

    @Override
    public void start(Call call) {
        ((NonBlockingAlgorithm) made()).start(call);
    }

    @Override
    public int progress(Call call) {
        return ((NonBlockingAlgorithm) made()).progress(call);
    }
}
