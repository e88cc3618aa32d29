package org.oshmem.spi;

import java.util.List;
import java.util.Map;
import org.oshmem.ShmemException;

/**
 * The host side of a {@link TransferComponent} on one PE. The runtime calls {@link #hostBytes} and {@link #address},
 * then {@link #connect}, then {@link #export} and {@link #attach} for each device region.
 *
 * <p>No method is collective: the runtime carries the addresses and handles between the PEs. A method that fails throws
 * {@link ShmemException}.
 */
public interface Transfer extends AutoCloseable {
    /**
     * Returns the bytes of symmetric host memory that it needs, which {@link #connect} receives. It must be the same on
     * all PEs.
     */
    default long hostBytes() {
        return 0;
    }

    /** Returns what other PEs need in order to reach this one: at most 4000 bytes. */
    default byte[] address() {
        return new byte[0];
    }

    /**
     * Starts the transfer.
     *
     * @param addresses every PE's {@link #address}, by world PE number
     * @param host symmetric host memory of at least {@link #hostBytes} bytes, filled with zeros
     * @return the device address of the transfer's state, which its CUDA code finds in {@code State::transfer}. Leave
     *     the first 64-bit word there free, because the runtime stores in it which transfer was chosen.
     */
    long connect(List<byte[]> addresses, Region host);

    /**
     * Registers this PE's part of a device region.
     *
     * @return what other PEs need in order to access it: at most 1024 bytes
     */
    byte[] export(Region region);

    /**
     * Receives the other PEs' handles for a region. No kernel uses the region until every PE that holds it has returned
     * from this call.
     *
     * @param handles what {@link #export} returned on each PE that holds the region, by world PE number
     */
    default void attach(Region region, Map<Integer, byte[]> handles) {}

    /** Forgets a region. It must also accept a region that was never exported or attached. */
    void detach(Region region);

    /** Stops the transfer and releases what it holds. No kernel of this PE is running any more. */
    @Override
    void close();
}
