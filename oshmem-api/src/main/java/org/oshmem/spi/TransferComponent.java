package org.oshmem.spi;

import java.util.function.Function;
import org.oshmem.mca.Component;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;

/** A way for kernels to reach a PE whose memory they do not map. */
public interface TransferComponent extends Component {
    /**
     * Its {@code oshmem_NAME.cuh}, and what that includes. The header defines {@code struct oshmem::transfer::NAME}, whose
     * static functions are the hooks of {@code oshmem_route.cuh}. It must need no GPU.
     */
    DeviceCode deviceCode();

    /**
     * Offers a transfer, without touching any hardware. The runtime opens the offers, best first, until one has opened
     * and passed a self-test on every PE.
     */
    Offer<Function<TransferContext, Transfer>> query(Settings settings);
}
