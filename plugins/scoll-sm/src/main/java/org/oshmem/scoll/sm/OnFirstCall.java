package org.oshmem.scoll.sm;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Puts off making an algorithm that keeps objects for other members. In a large team they fill much of the Java heap. */
final class OnFirstCall implements Algorithm {
    private static final int MAX_SMALL_TEAM = 64;

    private final AlgorithmContext context;
    private final Function<AlgorithmContext, Algorithm> factory;
    private @Nullable Algorithm made;

    private OnFirstCall(AlgorithmContext context, Function<AlgorithmContext, Algorithm> factory) {
        this.context = context;
        this.factory = factory;
    }

    /** The factory must not communicate. */
    static Function<AlgorithmContext, Algorithm> ifLarge(Function<AlgorithmContext, Algorithm> factory) {
        return context ->
                context.group().nPes() <= MAX_SMALL_TEAM ? factory.apply(context) : new OnFirstCall(context, factory);
    }

    @Override
    public void run(Call call) {
        if (made == null) {
            made = factory.apply(context);
        }
        made.run(call);
    }
}
