package org.oshmem.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/**
 * One PE's instance of an spml for one memory space. PEs are numbered as in the world team. Methods that fail throw
 * {@link ShmemException}, which the runtime reports on every PE.
 */
public interface Transport extends AutoCloseable {
    /** Whether this transport can serve {@code pe}, which may be this PE. Both ends must agree. */
    boolean reaches(int pe);

    /**
     * Makes the memory for a new region: zeroed, committed, and aligned as asked (on a device, to 256 at least). The best transport that does
     * not return null provides it; failing all, the runtime provides host memory itself.
     */
    default @Nullable Backing allocate(long bytes, long alignment) {
        return null;
    }

    /** Registers this PE's part of a new region, and returns what peers need to attach it: at most 1024 bytes. */
    byte[] export(Region region);

    /** What peers need to reach this PE at all, up to 4000 bytes; or null, on every PE, if there is no such thing. */
    default byte @Nullable [] address() {
        return null;
    }

    /** Gives every PE's {@link #address}, before the first region is made. */
    default void connect(List<byte[]> addresses) {}

    /** Whether it finds peers' parts by {@link Region#key} when they are first used. {@link #attach} then gets no handle. */
    default boolean attachesOnDemand() {
        return false;
    }

    /** This PE has made its last operation, so a peer that goes away now has not failed. Peers' operations still come. */
    default void expectDepartures() {}

    /** Attaches a peer's part of a region. Called after {@link #export}, for this PE too. */
    void attach(Region region, int pe, byte[] handle);

    /** Forgets a region, even one that was only partly attached. Unless the job fails, device memory is freed only after every PE has done this. */
    void detach(Region region);

    /** Opens an independent stream of ordering and completion. */
    Spml openContext();

    /** The GPU, if this transport provides one. */
    default @Nullable Gpu gpu() {
        return null;
    }

    /** The job has failed: release whatever waits for a peer. Called from any thread. Does not block. */
    default void abort() {}

    /** Called after every region is detached and every context closed. */
    @Override
    default void close() {}
}
