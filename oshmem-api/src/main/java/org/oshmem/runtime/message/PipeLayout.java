package org.oshmem.runtime.message;

import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;

/**
 * Where a member's {@link Pipe}s of one kind lie in its region. It has a <em>port</em> for each peer, which only that
 * peer writes: a count, and a {@link Ring}.
 *
 * <p>In a small team that is a full ring. In a large one, full rings for all would take most of a PE's memory, and few
 * would be used. There a port has one slot for one word, and the full rings lie in a pool. A peer takes one of those
 * when it first sends, and keeps it. A peer that comes too late makes do with its port.
 *
 * @param pooledRings 0 if every port has a full ring
 */
record PipeLayout(long offset, int members, long slotBytes, int pooledRings) {
    /** Up to this many members, all have full rings. A pool's rings are fewer, the larger its team. */
    static final int MAX_UNPOOLED = 256;

    private static final int MIN_POOLED_RINGS = 64;

    static PipeLayout of(long offset, int members, long slotBytes) {
        int rings = members <= MAX_UNPOOLED ? 0 : Math.max(MIN_POOLED_RINGS, MAX_UNPOOLED * MAX_UNPOOLED / members);
        return new PipeLayout(offset, members, slotBytes, rings);
    }

    /** For pipes that are made on request, and that all members are going to use. */
    static PipeLayout unpooled(long offset, int members, long slotBytes) {
        return new PipeLayout(offset, members, slotBytes, 0);
    }

    /** A slot size from {@code min} to {@code max} that keeps a team's rings near {@code budget} bytes. */
    static long slotBytes(int members, long budget, long min, long max) {
        return Math.clamp(Long.highestOneBit(budget / Pipe.SLOTS / members), min, max);
    }

    boolean isPooled() {
        return pooledRings != 0;
    }

    long bytes() {
        return (isPooled() ? pooledRing(pooledRings) : port(members)) - offset;
    }

    private long port(int peer) {
        return offset + peer * (isPooled() ? Ring.MIN_SLOT_BYTES : Segments.FLAG_SPACING + Pipe.SLOTS * slotBytes);
    }

    /** Where the count of that peer's port lies. Before a full ring it has a cache line of its own. */
    long count(int peer) {
        return port(peer) + (isPooled() ? Ring.EMPTIED * Long.BYTES : 0);
    }

    /** Where the ring of that peer's port lies. */
    long portRing(int peer) {
        return port(peer) + (isPooled() ? 0 : Segments.FLAG_SPACING);
    }

    /** Where the word lies that counts the peers who have asked the pool for a ring. */
    long poolCounter() {
        return offset + ByteSizes.roundUp(members * Ring.MIN_SLOT_BYTES, Segments.FLAG_SPACING);
    }

    long pooledRing(long number) {
        return poolCounter() + Segments.FLAG_SPACING + number * Pipe.SLOTS * slotBytes;
    }

    /** False only if no peer has begun to send. In a large team, that spares looking at each port. */
    boolean mayHaveSenders(Region region) {
        // Pairs with the atomic in Pipe.chooseOutgoing().
        return !isPooled() || Segments.getAcquire(region.segment(), poolCounter()) != 0;
    }

    /** Whether that peer has begun to send. It spares a member the making of pipes that nobody uses. */
    boolean hasHeardFrom(Region region, int peer) {
        return Segments.getAcquire(region.segment(), portRing(peer)) != 0; // pairs with the release in Pipe.send()
    }
}
