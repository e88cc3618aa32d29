package org.oshmem.scoll.sm;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;

/** Chooses between an algorithm that reads the members' arrays where they lie, and one that does not need to. */
final class BySymmetry extends NonBlockingAlgorithm {
    private final DirectAlgorithm direct;
    private final Algorithm banked;

    BySymmetry(AlgorithmContext context, DirectAlgorithm direct, Algorithm banked) {
        super(context);
        this.direct = direct;
        this.banked = banked;
    }

    @Override
    public void run(Call call) {
        (call.isSymmetric() ? direct : banked).run(call);
    }

    @Override
    public boolean canStart(Call call) {
        return call.isSymmetric();
    }

    @Override
    public void start(Call call) {
        direct.start(call);
    }

    @Override
    public int progress(Call call) {
        return direct.progress(call);
    }
}
