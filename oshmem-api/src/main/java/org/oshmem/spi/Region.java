package org.oshmem.spi;

import org.jspecify.annotations.Nullable;

/**
 * This PE's part of a block of symmetric memory. The block has the same size on every PE that holds it, so a region and
 * an offset name a place on any of them. The symmetric heap consists of regions that all PEs hold, each with many
 * arrays in it. A team's scratch memory is a region that only its members hold. Implemented by the runtime.
 */
public interface Region extends Memory {
    /** Something that must let go of a region's memory before that is unmapped, such as a driver that has pinned it. */
    interface Borrower {
        /**
         * Says that the region has been freed. It must not block or throw.
         *
         * @param giveBack lets the memory be unmapped. Run it once, now or later and on any thread.
         */
        void recall(Runnable giveBack);
    }

    /**
     * Keeps this PE's part mapped until the borrower has given it back, even if the region is freed before.
     *
     * @return false if the region has been freed already, or cannot be borrowed
     */
    default boolean lend(Borrower borrower) {
        return false;
    }

    /**
     * Returns a small number for use as a table index. It is unique among this PE's live regions in this memory space,
     * but it is reused later, and other PEs may have a different one for the same region.
     */
    int id();

    /**
     * Returns a number by which PEs can name the region to each other. It is the same on all PEs that hold the region,
     * and none of them has another region with that number.
     */
    default long key() {
        throw new UnsupportedOperationException("only the runtime's regions have keys");
    }

    /** Returns the memory behind this PE's part, as {@link Transport#allocate} or the runtime made it. */
    Backing backing();

    /**
     * Gives direct access to a peer's part when {@linkplain Job#isOneJvm the PEs are threads}.
     *
     * @param pe a world PE number
     * @return the peer's memory, which stays valid until this PE detaches the region; or null if the PEs are not
     *     threads, or that PE does not hold the region
     */
    @Nullable
    Backing backingOf(int pe);
}
