package org.oshmem.spi;

import java.util.function.UnaryOperator;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;

/** A transport for one-sided operations. */
public interface SpmlComponent extends Component {
    /**
     * Offers a transport for one memory space. The runtime asks for the host at start-up and for the device when the
     * program first wants it. It takes every offer, and routes each peer through the best one that reaches it.
     */
    Offer<Transport> query(Job job, MemorySpace space, Settings settings);

    /**
     * Offers to stand between the runtime and each transport that is taken. Every offer is taken, and the best is
     * outermost. Calls on mapped memory pass a wrapper by, unless it withholds {@link Spml#mapped}.
     */
    default Offer<UnaryOperator<Transport>> wrap(Job job, MemorySpace space, Settings settings) {
        return Offer.decline("it wraps no transport");
    }

    /** Whether to leave its offer untaken when a better transport reaches every PE: for one that opens ports, say. */
    default boolean isLastResort() {
        return false;
    }

    /** Offers the header that kernels include. It must need no GPU. The best offer is taken. */
    default Offer<DeviceCode> deviceCode(Settings settings) {
        return Offer.decline("it has no code for kernels");
    }
}
