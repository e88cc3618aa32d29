package org.oshmem;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.Jobs;

/**
 * Joins JVMs that something else started, such as the tasks of a Spark barrier stage. Such a PE never exits the JVM,
 * installs no signal handler and prints nothing. Each {@link #init} makes a new one, so a JVM can hold several.
 *
 * {@snippet :
 * try (Shmem shmem = Shmem.builder().rank(rank).size(size).allGather(gather).init()) {
 *     shmem.barrierAll();
 * }
 * }
 */
public final class ShmemBuilder {
    /** The caller's own way for the PEs to meet. */
    @FunctionalInterface
    public interface AllGather {
        /**
         * Returns every PE's bytes, in rank order. It is called some times in {@link #init}, and once in
         * {@link Shmem#close} if the job uses a network. It should throw if a PE has died.
         */
        List<byte[]> allGather(byte[] mine) throws Exception;
    }

    private final Map<String, String> parameters = new LinkedHashMap<>();
    private @Nullable Integer rank;
    private @Nullable Integer size;
    private @Nullable AllGather allGather;

    ShmemBuilder() {}

    /** This PE's number, from 0. */
    public ShmemBuilder rank(int myPe) {
        rank = myPe;
        return this;
    }

    /** The number of PEs. */
    public ShmemBuilder size(int nPes) {
        size = nPes;
        return this;
    }

    /** How the PEs meet. */
    public ShmemBuilder allGather(AllGather gather) {
        allGather = requireNonNull(gather, "allGather");
        return this;
    }

    /** Sets a parameter for this PE, as {@code --mca} would. */
    public ShmemBuilder param(String name, String value) {
        parameters.put(requireNonNull(name, "param: name"), requireNonNull(value, "param: value"));
        return this;
    }

    /**
     * Joins the job. Collective.
     *
     * @throws McaException if a parameter is misspelt or ill-typed
     * @throws IllegalStateException if the rank, the size or the all-gather has not been given
     */
    public Shmem init() {
        if (rank == null || size == null || allGather == null) {
            throw new IllegalStateException("init: call "
                    + (rank == null ? "rank" : size == null ? "size" : "allGather") + "() on the builder first");
        }
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException(
                    "init: the rank is " + rank + " and the size " + size + "; it must be 0 <= rank < size");
        }
        return Jobs.join(rank, size, allGather, parameters);
    }
}
