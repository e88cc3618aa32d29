package org.oshmem.spi;

import java.util.Map;
import java.util.function.UnaryOperator;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;

/**
 * A plugin of the {@code spml} framework: a transport that carries puts, gets and atomics, or a wrapper around other
 * transports.
 */
public interface SpmlComponent extends Component {
    /**
     * Offers a transport for one memory space. The runtime asks for host memory at start-up, and for device memory when
     * the program first calls {@link org.oshmem.Shmem#device()}.
     *
     * <p>It takes every offer, except as {@link #isLastResort} says. Puts and gets to a peer go through the transport
     * with the highest priority that {@linkplain Transport#reaches reaches} it. All atomics go through the one with the
     * highest priority that reaches every PE, because the atomics of different hardware are not atomic with respect to
     * each other.
     *
     * <p>Threads that the offer's supplier starts, and their descendants, count as the library's in deadlock detection:
     * see {@linkplain org.oshmem.spi the package description}.
     */
    Offer<Transport> query(Job job, MemorySpace space, Settings settings);

    /**
     * Offers a function that wraps each transport that the runtime opens, usually in a {@link ForwardingTransport}.
     * Every such offer is taken, and the one with the highest priority becomes the outermost wrapper.
     *
     * <p>The runtime accesses mapped memory directly, so a wrapper does not see those operations unless it returns null
     * from {@link Spml#mapped}.
     */
    default Offer<UnaryOperator<Transport>> wrap(Job job, MemorySpace space, Settings settings) {
        return Offer.decline("it wraps no transport");
    }

    /**
     * Says which mappings of host memory this component's {@linkplain #wrap wrapper} hides, so that {@code oshmem info}
     * can show the algorithms that a job would get. Two PEs keep their mappings if their numbers are equal modulo the
     * result. So it is 1 if nothing is hidden, and {@code nPes} if everything is.
     */
    default int pretendedHosts(int nPes, Settings settings) {
        return 1;
    }

    /**
     * Returns whether this component's offer should be left untaken if a transport with a higher priority already
     * reaches every PE. That suits a transport that is costly to open, or that opens network ports. For device memory,
     * such an offer is also left untaken unless another transport has already provided the GPU.
     */
    default boolean isLastResort() {
        return false;
    }

    /**
     * Says how this component would carry out each kind of operation between hosts like this one, for {@code oshmem
     * info} and {@code oshmem doctor}. It may load libraries, but must not open a network port.
     *
     * @param nPes the size of the job
     * @return for each kind of operation, such as "atomics", a phrase that says who carries it out; in the order in
     *     which to print them
     * @throws org.oshmem.ShmemException if the component cannot work on this host
     */
    default Map<String, String> paths(int nPes, Settings settings) {
        return Map.of();
    }

    /**
     * Offers {@code oshmem.cuh}, the header that users' kernels include. The runtime takes only the offer with the
     * highest priority. This must work without a GPU, because {@code oshmem headers} calls it too.
     */
    default Offer<DeviceCode> deviceCode(Settings settings) {
        return Offer.decline("it has no code for kernels");
    }
}
