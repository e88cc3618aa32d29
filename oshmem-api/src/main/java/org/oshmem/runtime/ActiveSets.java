package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.oshmem.ActiveSet;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Waiter;

/**
 * A PE's active sets. Only a set's members call, so no existing team can make one for it. They meet instead through a
 * counter for each pair of PEs: two PEs reach the sets that they share in the same order.
 */
final class ActiveSets {
    private final Pe pe;
    private final Pe.Foundation foundation;
    private final SymmetricRegion region;
    private final long[] meetings;
    private final Map<List<Integer>, Subset> sets = new ConcurrentHashMap<>();

    /** Inside a collective call on the world. */
    ActiveSets(Pe pe, Pe.Foundation foundation, Exchange world) {
        this.pe = pe;
        this.foundation = foundation;
        this.meetings = new long[pe.nPes()];
        this.region = foundation
                .fabrics()
                .get(MemorySpace.HOST)
                .createRegion(world, Bytes.roundUp(counter(pe.nPes()), Heap.PAGE));
    }

    private static long counter(int worldPe) {
        return BlobExchange.BYTES + (long) worldPe * Long.BYTES;
    }

    ActiveSet get(int start, int logStride, int size) {
        pe.health().check("activeSet");
        if (start < 0
                || size < 1
                || logStride < 0
                || logStride > 30
                || start + ((size - 1L) << logStride) >= pe.nPes()) {
            throw new IllegalArgumentException(Errors.at("activeSet", pe.health()) + "start " + start + ", logStride "
                    + logStride + " and size " + size + " do not name PEs from 0 to " + (pe.nPes() - 1));
        }
        int stride = size == 1 ? 1 : 1 << logStride;
        return sets.computeIfAbsent(
                List.of(start, stride, size), _ -> new Subset(pe.members.select(Members.strided(start, stride, size))));
    }

    private final class Meeting extends BlobExchange {
        private final Waiter waiter;

        Meeting(Members members) {
            super(members, TeamCore.ACTIVE_SET - 1, ActiveSets.this.region, 0, new Router(pe.channels, members));
            this.waiter = new DepartureWatch(pe, members, "the first call on an active set");
        }

        @Override
        void barrier() {
            spml.fence();
            for (int member = 0; member < members.size(); member++) {
                spml.postAtomic(AtomicOp.ADD, region, counter(pe.myPe()), Long.BYTES, 1, member);
            }
            for (int member = 0; member < members.size(); member++) {
                int peer = members.worldPe(member);
                waiter.awaitAtLeast(region.segment(), counter(peer), ++meetings[peer], member);
            }
        }
    }

    private synchronized RuntimeTeam makeTeam(Members members) {
        return requireNonNull(RuntimeTeam.create(
                pe,
                foundation,
                new Meeting(members),
                TeamCore.ACTIVE_SET,
                Members.strided(0, 1, members.size()),
                members,
                true));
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
            ((LongArray) requireNonNull(pSync, "pSync")).checkUsable(call, "pSync", pe.health());
            ((LongArray) pSync).checkRange(call, "pSync", pe.health(), 0, SYNC_SIZE);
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
                mine.broadcast(TeamCollectives.array(dest), TeamCollectives.array(source), count, root, false, null);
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
