package org.oshmem.runtime.team;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.oshmem.ActiveSet;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.message.TaggedPipes;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.waiting.PeerWaiter;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.spi.Waiter;

/**
 * Implements active sets, the groups of PEs in the specification's older interface, by making a team for each on its
 * first use.
 *
 * <p>Only a set's members call, so that team cannot be split from the world, which would need all PEs. Instead the
 * members meet through {@link TaggedPipes}, under the set's own tag, so threads may make different sets in any order.
 */
public final class ActiveSets {
    /** Seeds that keep the hashes for active sets' team ids and gathers apart from those of other teams. */
    private static final long TEAM_SEED = -1;

    private static final long GATHER_SEED = -2;

    private final TeamFactory teams;
    private final Health health;
    private final Members world;
    private final TaggedPipes pipes;

    /** The sets that this PE belongs to and has asked for. */
    private final Map<List<Integer>, ActiveSet> sets = new ConcurrentHashMap<>();

    /** Uses {@link #bytes} of a region that all PEs hold, from {@code offset} on. */
    public ActiveSets(TeamFactory teams, Members world, SymmetricRegion region, long offset) {
        this.teams = teams;
        this.health = teams.services.health();
        this.world = world;
        this.pipes = new TaggedPipes(region, offset, new Router(teams.services.routes(), world), world);
    }

    public static long bytes(int nPes) {
        return TaggedPipes.bytes(nPes);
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
        int ahead = world.myPe() - start;
        if (ahead < 0 || ahead % stride != 0 || ahead / stride >= size) {
            return new RuntimeActiveSet(health, size, null);
        }
        return sets.computeIfAbsent(
                List.of(start, stride, size),
                _ -> new RuntimeActiveSet(health, size, new Meeting(start, stride, size)::makeTeam));
    }

    /** A gather among a set's members, before they have a team. */
    private final class Meeting implements SetupGather {
        private final Members members;
        private final long teamId;
        private final Waiter waiter;
        private long key;

        Meeting(int start, int stride, int size) {
            this.members = requireNonNull(world.select(Members.strided(start, stride, size)));
            this.teamId = Hash.of(Hash.of(Hash.of(TEAM_SEED, start), stride), size) >>> 2;
            this.key = Hash.of(GATHER_SEED, teamId);
            this.waiter = new PeerWaiter(
                    teams.services.backoff(),
                    members,
                    WaitKind.PEER,
                    () -> "the first call on activeSet(" + start + ", " + Integer.numberOfTrailingZeros(stride) + ", "
                            + size + ")");
        }

        RuntimeTeam makeTeam() {
            return requireNonNull(teams.create(this, teamId, TeamFactory.Kind.ACTIVE_SET, members.all(), teams.tables));
        }

        @Override
        public Members members() {
            return members;
        }

        @Override
        public List<byte[]> allGather(byte[] mine) {
            return pipes.allGather(members, teamId, mine, waiter);
        }

        @Override
        public long nextKey() {
            key = Hash.of(key, 1);
            return key;
        }
    }
}
