package org.oshmem.runtime.algorithm;

import java.util.List;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;

/**
 * A team's instances of one non-blocking algorithm. They take its calls in turn, blocking ones too, so all members use the
 * same instance for a call.
 */
public final class Instances implements Algorithm {
    private final NonBlockingAlgorithm[] all;
    private int next;

    Instances(List<NonBlockingAlgorithm> all) {
        this.all = all.toArray(new NonBlockingAlgorithm[0]);
    }

    public boolean overlap() {
        return all.length > 1;
    }

    /** The one that the next call will take. */
    public NonBlockingAlgorithm peek() {
        return all[next];
    }

    public NonBlockingAlgorithm take() {
        NonBlockingAlgorithm taken = all[next];
        next = next + 1 == all.length ? 0 : next + 1;
        return taken;
    }

    @Override
    public void run(Call call) {
        take().run(call);
    }
}
