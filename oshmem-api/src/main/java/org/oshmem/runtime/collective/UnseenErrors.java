package org.oshmem.runtime.collective;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.Request;
import org.oshmem.ShmemException;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.stall.CallSite;

/** A team's non-blocking calls that threw without failing the job, and whose requests have not yet told the program. */
final class UnseenErrors {
    private record Unseen(String call, Throwable origin, RuntimeException error) {}

    private final Health health;
    private final Map<Request, Unseen> all = new LinkedHashMap<>();

    UnseenErrors(Health health) {
        this.health = health;
    }

    /**
     * Whether it comes from the checks that the members make together, which leave the team usable: a dest is too
     * short or overlaps its source, or there is no memory for pipes. This member's own arguments have passed their
     * checks, and can since only have been freed, which throws another exception.
     */
    static boolean isOnEveryMember(Throwable e) {
        return e instanceof IndexOutOfBoundsException
                || e instanceof IllegalArgumentException
                || (e instanceof ShmemException && !(e instanceof JobFailedException));
    }

    /** {@code origin} has the stack of the program's call. */
    synchronized void add(Request request, String call, Throwable origin, RuntimeException error) {
        all.put(request, new Unseen(call, origin, error));
    }

    synchronized void remove(Request request) {
        all.remove(request);
    }

    /** Returns one exception for them all, and forgets them; or null if there are none. */
    synchronized @Nullable ShmemException take() {
        if (all.isEmpty()) {
            return null;
        }
        Unseen first = all.values().iterator().next();
        int more = all.size() - 1;
        all.clear();
        return new ShmemException(
                Errors.at("close", health) + "the non-blocking " + first.call()
                        + CallSite.of(first.origin().getStackTrace()).line()
                        + " failed, and its request was never awaited"
                        + (more == 0 ? "" : ", like " + more + " more") + ": "
                        + first.error().getMessage(),
                first.error());
    }
}
