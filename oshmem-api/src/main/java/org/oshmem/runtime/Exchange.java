package org.oshmem.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Bootstrap;

/** A slow all-gather for set-up, which every member calls. */
interface Exchange {
    Members members();

    List<byte[]> allGather(byte[] mine);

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

    /** The exchange of the whole job, before it has any shared memory. */
    static Exchange through(Bootstrap bootstrap) {
        Members world = Members.world(bootstrap.size(), bootstrap.rank());
        return new Exchange() {
            @Override
            public Members members() {
                return world;
            }

            @Override
            public List<byte[]> allGather(byte[] mine) {
                return bootstrap.allGather(mine);
            }
        };
    }
}
