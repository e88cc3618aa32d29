package org.oshmem.runtime.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.ShmemException;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.spi.Bootstrap;

/**
 * An all-gather for setting up jobs, teams and regions, where speed matters little. It also offers <em>votes</em>, by
 * which all members learn whether a step succeeded on all of them, so that they go on or throw together. Every member
 * must make the same calls in the same order.
 */
public interface SetupGather {
    Members members();

    List<byte[]> allGather(byte[] mine);

    /** Returns a new number that is the same on all members, without communicating. It names a new region. */
    long nextKey();

    /**
     * Like {@link #allGather(byte[])}, but returns only the bytes of the wanted members, in that order. Each member may
     * want different ones.
     */
    default List<byte[]> gatherInOrder(int[] wanted, byte[] mine) {
        return IntStream.of(wanted).mapToObj(allGather(mine)::get).toList();
    }

    /** Like {@link #gatherInOrder}, by member number. */
    default Map<Integer, byte[]> gatherFrom(int[] wanted, byte[] mine) {
        List<byte[]> inOrder = gatherInOrder(wanted, mine);
        Map<Integer, byte[]> byMember = new HashMap<>();
        for (int i = 0; i < wanted.length; i++) {
            byMember.put(wanted[i], inOrder.get(i));
        }
        return byMember;
    }

    default void barrier() {
        anyOf(false);
    }

    /** Returns whether any member passed true. */
    default boolean anyOf(boolean mine) {
        return allGather(new byte[mine ? 1 : 0]).stream().anyMatch(vote -> vote.length != 0);
    }

    default List<String> allGather(String mine) {
        List<String> all = new ArrayList<>();
        for (byte[] bytes : allGather(mine.getBytes(UTF_8))) {
            all.add(new String(bytes, UTF_8));
        }
        return all;
    }

    /**
     * Returns, on all members, the problem of the lowest member that passed one, in the form "PE n: problem" with a
     * world PE number; or null if all passed null. A long problem is cut short.
     */
    default @Nullable String firstProblem(@Nullable String mine) {
        int maxLength = 1000;
        List<String> all = allGather(mine == null ? "" : mine.substring(0, Math.min(mine.length(), maxLength)));
        for (int member = 0; member < all.size(); member++) {
            if (!all.get(member).isEmpty()) {
                return "PE " + members().worldPe(member) + ": " + all.get(member);
            }
        }
        return null;
    }

    /** Runs a local step, and returns its error message for {@link #firstProblem}, or null if it succeeded. */
    static @Nullable String problemOf(Runnable step) {
        try {
            step.run();
            return null;
        } catch (JobFailedException e) {
            throw e;
        } catch (ShmemException e) {
            return e.getMessage();
        }
    }

    /** Returns a gather of all PEs that goes through the bootstrap, for use before there is any symmetric memory. */
    static SetupGather through(Bootstrap bootstrap, WaitRegistry waits) {
        Members world = Members.world(bootstrap.size(), bootstrap.rank());
        return new SetupGather() {
            private long keys;

            @Override
            public long nextKey() {
                return ++keys;
            }

            @Override
            public Members members() {
                return world;
            }

            @Override
            public List<byte[]> allGather(byte[] mine) {
                return waits.gather(() -> bootstrap.allGather(mine));
            }
        };
    }
}
