package org.oshmem.runtime.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.ShmemException;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.spi.Bootstrap;

/** A slow all-gather for set-up, with the votes that are built on it. Every member must make the same calls. */
public interface SetupGather {
    Members members();

    List<byte[]> allGather(byte[] mine);

    /** A new number, the same on all members. */
    long nextKey();

    /** {@link #allGather} for a PE that wants only these members' bytes. */
    default Map<Integer, byte[]> gatherFrom(int[] wanted, byte[] mine) {
        List<byte[]> all = allGather(mine);
        return IntStream.of(wanted).boxed().collect(Collectors.toMap(member -> member, all::get));
    }

    default void barrier() {
        anyOf(false);
    }

    /** Whether any member says true. */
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

    /** Tells every member the problem of the first member that has one, as "PE n: problem"; null if none has. */
    default @Nullable String firstProblem(@Nullable String mine) {
        int limit = 1000;
        List<String> all = allGather(mine == null ? "" : mine.substring(0, Math.min(mine.length(), limit)));
        for (int member = 0; member < all.size(); member++) {
            if (!all.get(member).isEmpty()) {
                return "PE " + members().worldPe(member) + ": " + all.get(member);
            }
        }
        return null;
    }

    /** Takes a local step, and returns what to tell {@link #firstProblem}. */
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

    /** The all-gather of the whole job, for use before it has any shared memory. */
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
