package org.oshmem.runtime.message;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.collective.TeamCore;

/** A member's two {@link Lane}s for each peer. They are made, with their {@link Pipe}, on first use. */
final class Lanes {
    private final TeamCore team;
    private final PipeLayout layout;
    private final long maxPostedBytes;

    /** Written under the lock. A read needs none, since a lane reaches all that it was made with by final fields. */
    private final @Nullable Lane[] lanes;

    /** {@code maxPostedBytes} is {@link Lane#maxPipedBytes} for a peer that is not mapped. */
    Lanes(TeamCore team, PipeLayout layout, long maxPostedBytes) {
        this.team = team;
        this.layout = layout;
        this.maxPostedBytes = maxPostedBytes;
        this.lanes = new Lane[2 * team.nPes()];
    }

    /** Makes the lane if need be, and returns its number for {@link #get}. */
    int open(int peer, boolean sends) {
        int index = index(peer, sends);
        if (lanes[index] == null) {
            make(peer);
        }
        return index;
    }

    private static int index(int peer, boolean sends) {
        return 2 * peer + (sends ? 0 : 1);
    }

    private synchronized void make(int peer) {
        if (lanes[index(peer, true)] == null) {
            Pipe pipe = new Pipe(team.region, layout, team.spml, team.myPe(), peer);
            Lane in = new Lane(pipe, peer, false, maxPostedBytes);
            lanes[index(peer, true)] = new Lane(pipe, peer, true, maxPostedBytes);
            lanes[index(peer, false)] = in;
        }
    }

    Lane get(int index) {
        return requireNonNull(lanes[index]);
    }

    /** The lane from that peer; null if it has not been made, and the peer has sent nothing. */
    @Nullable
    Lane from(int peer) {
        boolean isUsed = lanes[index(peer, false)] != null || layout.hasHeardFrom(team.region, peer);
        return isUsed ? get(open(peer, false)) : null;
    }

    /** Those that have been made. */
    synchronized List<Lane> all() {
        return Arrays.stream(lanes).filter(Objects::nonNull).toList();
    }

    /**
     * Says which members have sent something that was never received, such as "PE 3 and 2 more"; or returns null.
     *
     * @param used null if this member has never made them
     */
    static @Nullable String describeSenders(TeamCore team, PipeLayout layout, @Nullable Lanes used) {
        if (!layout.mayHaveSenders(team.region)) {
            return null;
        }
        int senders = 0;
        int first = 0;
        for (int peer = team.nPes() - 1; peer >= 0; peer--) {
            Lane lane = used == null ? null : used.lanes[index(peer, false)];
            if (lane != null ? lane.pipe.hasArrival() : layout.hasHeardFrom(team.region, peer)) {
                senders++;
                first = peer;
            }
        }
        return senders == 0
                ? null
                : "PE " + team.worldPe(first) + (senders == 1 ? "" : " and " + (senders - 1) + " more");
    }
}
