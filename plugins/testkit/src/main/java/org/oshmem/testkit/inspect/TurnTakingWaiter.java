package org.oshmem.testkit.inspect;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Waiter;

/**
 * Gives up the member's turn each time that it waits.
 *
 * @param turns gives null while the members run freely
 */
record TurnTakingWaiter(Waiter waiter, int me, Supplier<@Nullable Turns> turns) implements Waiter {
    @Override
    public long idle(long state, int pe) {
        Turns current = turns.get();
        // A wait that always passes START never gets past the runtime's spins, to where that looks for a failure. So
        // it keeps its turn, like one that does not call the waiter at all.
        if (current == null || state == START) {
            return waiter.idle(state, pe);
        }
        current.pass(me);
        long next = waiter.idle(state, pe);
        current.take(me);
        return next;
    }
}
