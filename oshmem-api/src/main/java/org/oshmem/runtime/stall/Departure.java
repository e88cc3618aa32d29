package org.oshmem.runtime.stall;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.waiting.WaitRegistry;

/** A stage of this PE's leaving the job. Others may rely on it only once all that the PE sent before has arrived. */
final class Departure {
    private final WaitRegistry waits;
    private volatile boolean hasBegun;

    /** Null until some PE wants to know, so that a job which ends well never flushes. */
    private @Nullable BooleanSupplier isFlushed;

    Departure(WaitRegistry waits) {
        this.waits = waits;
    }

    void begin() {
        hasBegun = true;
    }

    boolean hasBegun() {
        return hasBegun;
    }

    /** After {@link #begin}: starts the flush if need be, and returns a test of {@link #isComplete}. */
    BooleanSupplier complete() {
        if (isFlushed == null) {
            isFlushed = waits.askForFlush();
        }
        return isFlushed;
    }

    boolean isComplete() {
        return isFlushed != null && isFlushed.getAsBoolean();
    }
}
