package org.oshmem.runtime.bootstrap;

import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.Map;

/**
 * Gives the PEs of a job of threads one arena for all their parts of a region, which live equally long in any case.
 * Closing an arena stops each thread of the JVM for a moment, so with one for each part, freeing a region would take time
 * in proportion to the square of the PEs.
 */
public final class SharedArenas {
    /** One PE's use of an arena. The last to end closes it. */
    public record Lease(Arena arena, Runnable end) {}

    /** The groups of one split have the same key, but not the same first PE. */
    private record Name(long key, int firstPe) {}

    private static final class Users {
        final Arena arena = Arena.ofShared();
        int count;
    }

    private final Map<Name, Users> open = new HashMap<>();

    /** For a PE that has the arena to itself. */
    public static Lease unshared() {
        Arena arena = Arena.ofShared();
        return new Lease(arena, arena::close);
    }

    /** {@code key} is the region's, and {@code firstPe} the first that holds it. */
    public synchronized Lease lease(long key, int firstPe) {
        Name name = new Name(key, firstPe);
        Users users = open.computeIfAbsent(name, _ -> new Users());
        Lease lease = new Lease(users.arena, () -> {
            if (leave(name, users)) {
                users.arena.close();
            }
        });
        users.count++;
        return lease;
    }

    private synchronized boolean leave(Name name, Users users) {
        return --users.count == 0 && open.remove(name, users);
    }
}
