package org.oshmem.mca;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A component's answer to a query: either something that it can provide, with a priority, or the reason why it
 * declines. The thing itself is made only if the runtime takes the offer, so a query can be cheap.
 *
 * @param <T> what is offered, such as a transport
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
     * Makes an offer.
     *
     * @param priority its rank among the offers of the framework, usually from {@link Param#priority}. The highest
     *     wins, and a tie goes to the component whose name is first in the alphabet. A negative priority declines.
     * @param supplier makes what is offered; it is called only if the offer is taken
     */
    public static <T> Offer<T> of(int priority, Supplier<T> supplier) {
        return priority < 0 ? decline("its priority is negative") : new Offer<>(priority, requireNonNull(supplier), "");
    }

    /**
     * Declines.
     *
     * @param reason what is missing and how to get it. Users read this in {@code oshmem info} and in error messages.
     */
    public static <T> Offer<T> decline(String reason) {
        return new Offer<>(-1, null, requireNonNull(reason));
    }

    /** Returns whether the component declined. */
    public boolean isDeclined() {
        return supplier == null;
    }

    /** Returns the priority, or -1 if the component declined. */
    public int priority() {
        return priority;
    }

    /** Returns why the component declined, or an empty string if it did not. */
    public String reason() {
        return reason;
    }

    /**
     * Makes what was offered, by calling the supplier again each time.
     *
     * @throws IllegalStateException if the component declined
     */
    public T take() {
        if (supplier == null) {
            throw new IllegalStateException("the offer was declined: " + reason);
        }
        return supplier.get();
    }
}
