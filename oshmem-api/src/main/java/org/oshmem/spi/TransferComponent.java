package org.oshmem.spi;

import java.util.function.Function;
import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;

/**
 * A plugin of the {@code transfer} framework: a way for GPU kernels to reach a PE whose memory they do not map, such as
 * one on another host. It has a CUDA side, {@link #deviceCode}, and a host side, {@link Transfer}.
 */
public interface TransferComponent extends Component {
    /**
     * Returns the header {@code oshmem_NAME.cuh}, where NAME is the component's name, and the files that it includes.
     * The header must define {@code struct oshmem::transfer::NAME}, with a static function for each of the operations
     * that {@code oshmem_route.cuh} declares. This method must work without a GPU.
     */
    DeviceCode deviceCode();

    /**
     * Offers a function that opens the transfer. The query itself must not touch any hardware. The runtime tries the
     * offers in the order of their priorities, and uses the first that opens and passes a self-test on every PE.
     */
    Offer<Function<TransferContext, Transfer>> query(Settings settings);
}
