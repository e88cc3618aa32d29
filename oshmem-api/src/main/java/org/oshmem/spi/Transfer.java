package org.oshmem.spi;

import java.util.List;
import java.util.Map;
import org.oshmem.ShmemException;

/** One PE's instance of a {@link TransferComponent}. A method that fails throws {@link ShmemException}. None is collective. */
public interface Transfer extends AutoCloseable {
    /** The symmetric host memory that it needs. */
    default long hostBytes() {
        return 0;
    }

    /** What peers need to reach this PE, up to 4000 bytes. */
    default byte[] address() {
        return new byte[0];
    }

    /**
     * Starts it, and returns the device address of what its code finds at {@code State::transfer}. The first word
     * there is the runtime's.
     *
     * @param addresses every PE's {@link #address}
     * @param host zeroed, and of {@link #hostBytes} at least
     */
    long connect(List<byte[]> addresses, Region host);

    /** Registers this PE's part of a device region, and returns what peers need to use it: at most 1024 bytes. */
    byte[] export(Region region);

    /** Gives what the region's holders exported, by world PE. No kernel uses the region before all have done this. */
    default void attach(Region region, Map<Integer, byte[]> handles) {}

    /** Forgets a region, even one that it never knew. */
    void detach(Region region);

    /** No kernel of this PE is running any more. */
    @Override
    void close();
}
