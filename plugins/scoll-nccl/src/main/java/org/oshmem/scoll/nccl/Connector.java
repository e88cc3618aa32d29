package org.oshmem.scoll.nccl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Waiter;

/**
 * Opens one PE's communicators. A team's members vote after each step, and during the long ones, so all get the same
 * answer, and none waits inside NCCL for a member that has given up.
 */
final class Connector {
    /** {@code library} may be empty. */
    record Options(String library, int maxCommunicators, boolean separatesHosts) {}

    private static final long NANOS_BETWEEN_VOTES = 20_000_000;
    private static final int MAX_PROBLEM_CHARS = 800;

    /**
     * A team gets the communicator for its messages when it is made, whether or not it will send any. So those may take
     * only one in so many.
     */
    private static final int SHARE_OF_MESSAGES = 4;

    private final Options options;
    private int communicators;
    private int forMessages;

    /** Why NCCL could not be loaded or could not connect. Later teams do not try again. */
    private volatile @Nullable String failure;

    private volatile @Nullable NanPass nanPass;

    Connector(Options options) {
        this.options = options;
    }

    static Communicator communicatorOf(GpuTeam team) {
        return team.resource(Communicator.class, () -> new Communicator(team.waiter()));
    }

    /** Null if the world did not get as far as loading NCCL. The members of a team with a communicator agree on that. */
    @Nullable
    NanPass nanPass() {
        return nanPass;
    }

    boolean hasFailed() {
        return failure != null;
    }

    /**
     * Opens the sequence's communicator, unless it is open. Collective.
     *
     * @param isForMessages whether to connect every pair of members now. NCCL would otherwise hold up the first message
     *     between two, on the host, until both had enqueued it.
     * @return null, or on every member the reason why there is none
     */
    @Nullable
    String open(GpuTeam team, boolean isForMessages) {
        Communicator communicator = communicatorOf(team);
        if (communicator.isOpen()) {
            return null;
        }
        boolean hasRoom = reserve(isForMessages);
        String problem = agree(
                team,
                hasRoom
                        ? failure
                        : "scoll_nccl_max_communicators allows no more for "
                                + (isForMessages ? "messages" : "collectives"));
        if (problem == null && !options.separatesHosts()) {
            problem = Seat.findShared(team);
        }
        if (problem == null) {
            problem = connect(team, communicator, isForMessages);
            if (problem != null) {
                failure = problem;
            }
        }
        if (problem == null) {
            communicator.markOpen(() -> release(isForMessages));
        } else if (hasRoom) {
            release(isForMessages);
        }
        return problem;
    }

    private synchronized boolean reserve(boolean isForMessages) {
        int most = options.maxCommunicators();
        if (communicators >= most || (isForMessages && forMessages >= Math.ceilDiv(most, SHARE_OF_MESSAGES))) {
            return false;
        }
        communicators++;
        forMessages += isForMessages ? 1 : 0;
        return true;
    }

    private synchronized void release(boolean isForMessages) {
        communicators--;
        forMessages -= isForMessages ? 1 : 0;
    }

    private @Nullable String connect(GpuTeam team, Communicator communicator, boolean linksPairs) {
        String problem = agree(team, load(team));
        if (problem != null) {
            return problem;
        }
        // Making an id starts a thread that listens until all ranks have come, so it comes after the vote.
        byte[] id = new byte[team.group().myPe() == 0 ? Nccl.UNIQUE_ID_BYTES : 0];
        int status = id.length == 0 ? Nccl.SUCCESS : Nccl.ncclGetUniqueId(id);
        problem = agree(team, status == Nccl.SUCCESS ? null : "NCCL failed: " + Nccl.describe(status));
        if (problem != null) {
            return problem;
        }
        communicator.startOpening(team, team.allGather(id).getFirst());
        problem = awaitAll(team, communicator, communicator::isBusy);
        if (problem == null && linksPairs) {
            problem = linkPairs(team, communicator);
        }
        if (problem != null) {
            communicator.close();
        }
        return problem;
    }

    private @Nullable String load(GpuTeam team) {
        try {
            String _ = Installation.load(options.library());
            if (options.separatesHosts()) {
                Installation.pretendOwnHost();
            }
            if (team.isWorld() && nanPass == null) {
                nanPass = NanPass.load(team.gpu());
            }
            return null;
        } catch (ShmemException e) {
            return e.getMessage();
        }
    }

    /** Sends an empty message between every two members, on a stream that no other thread's work can hold up. */
    private static @Nullable String linkPairs(GpuTeam team, Communicator communicator) {
        Gpu.Stream made = null;
        String problem = null;
        try {
            made = team.gpu().createStream();
        } catch (ShmemException e) {
            problem = e.getMessage();
        }
        try (Gpu.Stream stream = made) {
            problem = agree(team, problem);
            if (problem != null || stream == null) {
                return problem;
            }
            MessageBatch empty = new MessageBatch();
            for (int member = 0; member < team.group().nPes(); member++) {
                if (member != team.group().myPe()) {
                    empty.add(true, member, 0, 0);
                    empty.add(false, member, 0, 0);
                }
            }
            communicator.startEnqueuing(stream, empty);
            problem = awaitAll(team, communicator, () -> communicator.isBusy() || !stream.isIdle());
            if (problem != null) {
                communicator.close(); // ends the stream's work
            }
            return problem;
        }
    }

    /** Waits until no member is busy, or one has an error. */
    private static @Nullable String awaitAll(GpuTeam team, Communicator communicator, BooleanSupplier isBusy) {
        while (true) {
            boolean busy = isBusy.getAsBoolean();
            for (long state = Waiter.START, start = System.nanoTime();
                    busy && System.nanoTime() - start < NANOS_BETWEEN_VOTES;
                    busy = isBusy.getAsBoolean()) {
                state = team.waiter().idle(state, Waiter.ANY_PE);
            }
            String problem = agree(team, communicator.error());
            if (problem != null || firstNotEmpty(team.allGather(new byte[busy ? 1 : 0])) < 0) {
                return problem;
            }
        }
    }

    /** Returns the problem of the first member that has one. */
    private static @Nullable String agree(GpuTeam team, @Nullable String mine) {
        String text = mine == null ? "" : mine.substring(0, Math.min(mine.length(), MAX_PROBLEM_CHARS));
        List<byte[]> all = team.allGather(text.getBytes(UTF_8));
        int member = firstNotEmpty(all);
        if (member < 0) {
            return null;
        }
        String problem = new String(all.get(member), UTF_8);
        return problem.startsWith("on PE ") ? problem : "on PE " + team.group().worldPe(member) + ", " + problem;
    }

    private static int firstNotEmpty(List<byte[]> votes) {
        for (int member = 0; member < votes.size(); member++) {
            if (votes.get(member).length != 0) {
                return member;
            }
        }
        return -1;
    }
}
