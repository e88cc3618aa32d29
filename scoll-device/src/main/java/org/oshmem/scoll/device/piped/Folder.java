package org.oshmem.scoll.device.piped;

import org.oshmem.spi.Call;

/** Enqueues the arithmetic of a reduction, on rows of this PE's GPU memory. */
interface Folder {
    /** Where a fold stands in a reduction. Between two levels, halves travel as floats, so that they are rounded once. */
    enum Stage {
        ONLY,
        FIRST,
        LAST
    }

    /**
     * Equally spaced rows of elements.
     *
     * @param own the number of a row that lies at {@code ownAddress} instead, or -1
     */
    record Rows(long address, long stride, int count, int own, long ownAddress) {
        Rows(long address, long stride, int count) {
            this(address, stride, count, -1, 0);
        }
    }

    /** Combines the rows in their order. {@code dest} may be one of them. */
    void fold(Call call, Stage stage, long dest, Rows rows, long elements);

    /** Replaces each row with the combination of those before it and, if {@code includesOwn}, itself. */
    void scan(Call call, boolean includesOwn, Rows rows, long elements);
}
