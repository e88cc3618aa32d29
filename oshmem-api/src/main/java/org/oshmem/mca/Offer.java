package org.oshmem.mca;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A component's answer to a query: something at a priority, or the reason why not.
 *
 * @param <T> what is offered
 */
public final class Offer<T> {
    private final int priority;
    private final @Nullable Supplier<T> supplier;
    private final String reason;

    private Offer(int priority, @Nullable Supplier<T> supplier, String reason) {
        this.priority = priority;
        this.supplier = supplier;
        this.reason = reason;
    }

    /**
     * Offers what {@code supplier} makes. The highest priority wins, and the first name in the alphabet breaks a tie.
     * A negative priority declines.
     */
    public static <T> Offer<T> of(int priority, Supplier<T> supplier) {
        return priority < 0 ? decline("its priority is negative") : new Offer<>(priority, requireNonNull(supplier), "");
    }

    /** Declines. Users read the reason, so say what is missing and how to get it. */
    public static <T> Offer<T> decline(String reason) {
        return new Offer<>(-1, null, requireNonNull(reason));
    }

    /** Whether there is a reason and no offer. */
    public boolean isDeclined() {
        return supplier == null;
    }

    /** The priority, or -1 if declined. */
    public int priority() {
        return priority;
    }

    /** Why it was declined, or an empty string. */
    public String reason() {
        return reason;
    }

    /** Makes what was offered. */
    public T take() {
        if (supplier == null) {
            throw new IllegalStateException("the offer was declined: " + reason);
        }
        return supplier.get();
    }
}
