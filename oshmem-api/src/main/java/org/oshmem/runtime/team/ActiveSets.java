package org.oshmem.runtime.team;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.oshmem.ActiveSet;
import org.oshmem.Op;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.runtime.bootstrap.MemoryGather;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.waiting.PeerWaiter;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Waiter;

/**
 * Implements active sets, the groups of PEs in the specification's older interface, by making a team for each on its
 * first use.
 *
 * <p>Only a set's members call, so that team cannot be split from the world, which would need all PEs. Instead the
 * members synchronise through a counter for each pair of PEs. That works because any two PEs must use the sets that
 * they share in the same order.
 */
public final class ActiveSets {
    /** Seeds that keep the hashes for active sets' team ids and gathers apart from those of other teams. */
    private static final long TEAM_SEED = -1;

    private static final long GATHER_SEED = -2;

    private final TeamFactory teams;
    private final Health health;
    private final Members world;
    private final SymmetricRegion region;

    /** How many barriers this PE has shared with each other one. */
    private final long[] barriersWithPe;

    private final Map<List<Integer>, Subset> sets = new ConcurrentHashMap<>();

    /** Makes the region for the counters. It must be called inside a collective call on the world. */
    public ActiveSets(TeamFactory teams, SetupGather worldGather) {
        this.teams = teams;
        this.health = teams.services.health();
        this.world = worldGather.members();
        this.barriersWithPe = new long[world.size()];
        this.region = teams.hostTransports()
                .createRegion(worldGather, ByteSizes.roundUp(counterOffset(world.size()), ByteSizes.PAGE));
    }

    private static long counterOffset(int worldPe) {
        return MemoryGather.BYTES + (long) worldPe * Long.BYTES;
    }

    public ActiveSet get(int start, int logStride, int size) {
        health.check("activeSet");
        if (start < 0
                || size < 1
                || logStride < 0
                || logStride > 30
                || start + ((size - 1L) << logStride) >= world.size()) {
            throw new IllegalArgumentException(Errors.at("activeSet", health) + "start " + start + ", logStride "
                    + logStride + " and size " + size + " do not name PEs from 0 to " + (world.size() - 1));
        }
        int stride = size == 1 ? 1 : 1 << logStride;
        return sets.computeIfAbsent(
                List.of(start, stride, size), _ -> new Subset(world.select(Members.strided(start, stride, size))));
    }

    /**
     * A gather among a set's members, before they have a team. In its barrier, each adds 1 to its counter on every
     * member.
     */
    private final class PairwiseGather extends MemoryGather {
        private final Waiter waiter;

        PairwiseGather(Members members) {
            super(members, GATHER_SEED, ActiveSets.this.region, 0, new Router(teams.services.routes(), members));
            this.waiter = new PeerWaiter(
                    teams.services.backoff(), members, WaitKind.PEER, () -> "the first call on an active set");
        }

        @Override
        public void barrier() {
            spml.fence();
            for (int member = 0; member < members.size(); member++) {
                spml.postAtomic(AtomicOp.ADD, region, counterOffset(world.myPe()), Long.BYTES, 1, member);
            }
            for (int member = 0; member < members.size(); member++) {
                int peer = members.worldPe(member);
                waiter.awaitAtLeast(region.segment(), counterOffset(peer), ++barriersWithPe[peer], member);
            }
        }
    }

    private synchronized RuntimeTeam makeTeam(Members members) {
        int last = members.worldPe(members.size() - 1);
        long id = Hash.of(Hash.of(Hash.of(TEAM_SEED, members.worldPe(0)), last), members.size()) >>> 2;
        return requireNonNull(teams.create(
                new PairwiseGather(members), id, TeamFactory.Kind.ACTIVE_SET, members.all(), teams.tables));
    }

    private final class Subset implements ActiveSet {
        /** Null on a PE outside the set. */
        private final @Nullable Members members;

        private volatile @Nullable RuntimeTeam team;

        Subset(@Nullable Members members) {
            this.members = members;
        }

        private @Nullable RuntimeTeam team(String call, SymmetricLongs pSync) {
            if (members == null) {
                return null;
            }
            ((LongArray) requireNonNull(pSync, "pSync")).checkUsable(call, "pSync", health);
            ((LongArray) pSync).checkRange(call, "pSync", health, 0, SYNC_SIZE);
            if (team == null) {
                team = makeTeam(members);
            }
            return team;
        }

        @Override
        public void barrier(SymmetricLongs pSync) {
            RuntimeTeam mine = team("barrier", pSync);
            if (mine != null) {
                mine.barrier();
            }
        }

        @Override
        public void sync(SymmetricLongs pSync) {
            RuntimeTeam mine = team("sync", pSync);
            if (mine != null) {
                mine.sync();
            }
        }

        @Override
        public <T> void broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root, SymmetricLongs pSync) {
            RuntimeTeam mine = team("broadcast", pSync);
            if (mine != null) {
                mine.collectives().broadcast(dest, source, count, root, false);
            }
        }

        @Override
        public <T> void collect(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync) {
            RuntimeTeam mine = team("collect", pSync);
            if (mine != null) {
                mine.collect(dest, source, count);
            }
        }

        @Override
        public <T> void fcollect(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync) {
            RuntimeTeam mine = team("fcollect", pSync);
            if (mine != null) {
                mine.fcollect(dest, source, count);
            }
        }

        @Override
        public <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync) {
            RuntimeTeam mine = team("alltoall", pSync);
            if (mine != null) {
                mine.alltoall(dest, source, count);
            }
        }

        @Override
        public <T> void alltoalls(
                Symmetric<T> dest,
                Symmetric<T> source,
                long destStride,
                long sourceStride,
                long count,
                SymmetricLongs pSync) {
            RuntimeTeam mine = team("alltoalls", pSync);
            if (mine != null) {
                mine.alltoalls(dest, source, destStride, sourceStride, count);
            }
        }

        @Override
        public <T> void reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync) {
            RuntimeTeam mine = team("reduce", pSync);
            if (mine != null) {
                mine.reduce(op, dest, source, count);
            }
        }
    }
}
