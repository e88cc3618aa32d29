package org.oshmem.spml.ucx.operation;

import org.jspecify.annotations.Nullable;

/**
 * A context's unfinished operations, oldest first. The links are in the operations, so that a change allocates nothing.
 * Changes are guarded by the worker's lock.
 */
final class Unfinished {
    /**
     * For waits, which hold no lock. Reading it acquires the data that older operations have delivered, and pairs with
     * the store in {@link #remove}.
     */
    private volatile @Nullable Operation oldest;

    private @Nullable Operation newest;
    private volatile int size;

    @Nullable
    Operation oldest() {
        return oldest;
    }

    int size() {
        return size;
    }

    /** Whether all operations up to that number have finished. */
    boolean isPast(long number) {
        Operation first = oldest;
        return first == null || first.number > number;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // every writer holds the worker's lock
    void add(Operation operation) {
        operation.older = newest;
        if (newest == null) {
            oldest = operation;
        } else {
            newest.newer = operation;
        }
        newest = operation;
        size++;
    }

    /** Does nothing if the operation is not in the list. */
    @SuppressWarnings({"NonAtomicVolatileUpdate", "ReferenceEquality"})
    void remove(Operation operation) {
        Operation older = operation.older;
        Operation newer = operation.newer;
        if (older != null) {
            older.newer = newer;
        } else if (oldest == operation) {
            oldest = newer;
        } else {
            return;
        }
        if (newer != null) {
            newer.older = older;
        } else {
            newest = older;
        }
        operation.older = null;
        operation.newer = null;
        size--;
    }
}
