package org.oshmem.runtime.transport;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.jvm.LibcCopy;
import org.oshmem.runtime.bootstrap.SharedBacking;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.spi.Backing;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/**
 * A region, with the mappings of the peers' parts that let calls bypass the transports. Its tables are indexed by world
 * PE.
 */
public final class SymmetricRegion implements Region {
    /** Each PE's part of the region, or null if loads and stores cannot reach it. */
    public final @Nullable MemorySegment[] peers;

    /**
     * The same as {@link #peers} if atomics may be done by this CPU, and otherwise all null. They may only if every PE
     * does them that way.
     */
    public final @Nullable MemorySegment[] atomicPeers;

    /**
     * Whether every PE that holds the region maps every other's part. The PEs agree on it when they make the region.
     */
    public boolean isMappedByAll;

    private final MemorySpace space;
    private final int id;
    private final long key;
    private final SharedBacking own;
    private final @Nullable MemorySegment segment;
    private final int myPe;
    private final AtomicBoolean detached = new AtomicBoolean();
    private final @Nullable Map<Long, SharedBacking> threadJobBackings;
    private final @Nullable SharedBacking[] peerBackings;

    /** Null once the region has been released. */
    private @Nullable List<Borrower> borrowers = new ArrayList<>();

    SymmetricRegion(MemorySpace space, int id, long key, Backing backing, Bootstrap bootstrap) {
        this.key = key;
        this.space = space;
        this.id = id;
        this.own = new SharedBacking(backing);
        this.segment = space == MemorySpace.HOST ? backing.segment() : null;
        this.myPe = bootstrap.rank();
        this.peers = new MemorySegment[bootstrap.size()];
        this.atomicPeers = new MemorySegment[bootstrap.size()];
        this.threadJobBackings = bootstrap instanceof ThreadJob.Member member ? member.backings() : null;
        this.peerBackings = new SharedBacking[threadJobBackings == null ? 0 : bootstrap.size()];
        if (threadJobBackings != null) {
            threadJobBackings.put(backingName(myPe, id), own);
        }
    }

    /** Whether the PEs are threads. */
    public boolean isInOneJvm() {
        return threadJobBackings != null;
    }

    private long backingName(int pe, int regionId) {
        return ((long) regionId << Integer.SIZE) + 2L * pe + (space == MemorySpace.HOST ? 0 : 1);
    }

    /** If the PEs are threads, takes a reference to a peer's memory, so that it stays valid even if that peer fails. */
    void share(int pe, int peerRegionId) {
        if (threadJobBackings != null) {
            SharedBacking peer = threadJobBackings.get(backingName(pe, peerRegionId));
            if (peer == null || !peer.retain()) {
                throw new ShmemException("PE " + pe + " has already released its memory");
            }
            peerBackings[pe] = peer;
        }
    }

    /** Removes this PE's part from the map in which the other threads looked it up. */
    void finishSharing() {
        if (threadJobBackings != null) {
            threadJobBackings.remove(backingName(myPe, id), own);
        }
    }

    /** Records where a peer's part is mapped, and returns false if it is not. */
    boolean map(int pe, Spml route) {
        if (space != MemorySpace.HOST) {
            return route.mappedAddress(this, pe) != 0;
        }
        peers[pe] = route.mapped(this, pe);
        return peers[pe] != null;
    }

    void allowDirectAtomics() {
        System.arraycopy(peers, 0, atomicPeers, 0, peers.length);
    }

    /** Returns true on the first call only. */
    boolean markDetached() {
        return !detached.getAndSet(true);
    }

    void release() {
        finishSharing();
        for (SharedBacking peer : peerBackings) {
            if (peer != null) {
                peer.release();
            }
        }
        for (Borrower borrower : takeBorrowers()) {
            borrower.recall(() -> LibcCopy.suspend(own::release));
        }
        own.release();
    }

    @Override
    public synchronized boolean lend(Borrower borrower) {
        return borrowers != null && own.retain() && borrowers.add(borrower);
    }

    private synchronized List<Borrower> takeBorrowers() {
        List<Borrower> all = borrowers;
        borrowers = null;
        return all == null ? List.of() : all;
    }

    @Override
    public int id() {
        return id;
    }

    @Override
    public long key() {
        return key;
    }

    @Override
    public Backing backing() {
        return own.backing;
    }

    @Override
    public @Nullable Backing backingOf(int pe) {
        SharedBacking peer = threadJobBackings == null ? null : peerBackings[pe];
        return peer == null ? null : peer.backing;
    }

    @Override
    public MemorySpace space() {
        return space;
    }

    @Override
    public long size() {
        return own.backing.size();
    }

    @Override
    public long address() {
        return own.backing.address();
    }

    @Override
    public MemorySegment segment() {
        return segment != null ? segment : own.backing.segment();
    }
}
