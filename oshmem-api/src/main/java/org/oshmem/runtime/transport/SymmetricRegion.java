package org.oshmem.runtime.transport;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.runtime.bootstrap.SharedBacking;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.spi.Backing;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/** A region, with the mappings that let API calls skip the transports. Tables are indexed by world PE. */
public final class SymmetricRegion implements Region {
    /** Each PE's part, where loads and stores reach it. */
    public final @Nullable MemorySegment[] peers;

    /** The same if the CPU's atomics may be used, else all null. */
    public final @Nullable MemorySegment[] atomicPeers;

    /** Whether every PE that holds the region maps every other's part. Agreed when it is made. */
    public boolean isMappedByAll;

    private final MemorySpace space;
    private final int id;
    private final long key;
    private final SharedBacking own;
    private final @Nullable MemorySegment segment;
    private final int myPe;
    private final AtomicBoolean detached = new AtomicBoolean();
    private final @Nullable Map<String, SharedBacking> backings;
    private final @Nullable SharedBacking[] shared;

    SymmetricRegion(MemorySpace space, int id, long key, Backing backing, Bootstrap bootstrap) {
        this.key = key;
        this.space = space;
        this.id = id;
        this.own = new SharedBacking(backing);
        this.segment = space == MemorySpace.HOST ? backing.segment() : null;
        this.myPe = bootstrap.rank();
        this.peers = new MemorySegment[bootstrap.size()];
        this.atomicPeers = new MemorySegment[bootstrap.size()];
        this.backings = bootstrap instanceof ThreadJob.Member member ? member.backings() : null;
        this.shared = new SharedBacking[backings == null ? 0 : bootstrap.size()];
        if (backings != null) {
            backings.put(key(myPe, id), own);
        }
    }

    private String key(int pe, int regionId) {
        return space + " " + pe + " " + regionId;
    }

    /** With PEs as threads, takes a hold on a peer's memory, so that it outlives a peer that fails. */
    void share(int pe, int peerRegionId) {
        if (backings != null) {
            SharedBacking peer = backings.get(key(pe, peerRegionId));
            if (peer == null || !peer.retain()) {
                throw new ShmemException("PE " + pe + " has already released its memory");
            }
            shared[pe] = peer;
        }
    }

    void finishSharing() {
        if (backings != null) {
            backings.remove(key(myPe, id), own);
        }
    }

    /** Records a peer's mapping; false if it has none. */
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

    /** True the first time. */
    boolean markDetached() {
        return !detached.getAndSet(true);
    }

    void release() {
        finishSharing();
        for (SharedBacking peer : shared) {
            if (peer != null) {
                peer.release();
            }
        }
        own.release();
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
        SharedBacking peer = backings == null ? null : shared[pe];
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
