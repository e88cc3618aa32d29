package org.oshmem.transfer.proxy;

import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.DeviceCode;
import org.oshmem.spi.Transfer;
import org.oshmem.spi.TransferComponent;
import org.oshmem.spi.TransferContext;
import org.oshmem.spml.cuda.compile.HeaderPart;
import org.oshmem.spml.cuda.compile.KernelSource;

/** Offers the proxy, which works over any transport for host memory. */
public final class ProxyComponent implements TransferComponent {
    private static final Param<Integer> PRIORITY = Param.priority(50);
    private static final Param<Integer> RING_SLOTS = Param.integer("ring_slots", 4096)
            .range(4, 1 << 16)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help("Requests, or 256-byte pieces of puts, in flight on each ring. Rounded down to a power of two.");

    private static final Param<Boolean> KERNEL = Param.bool("kernel", true)
            .level(Level.TUNER_DETAIL)
            .help("Serve requests with a small kernel while the GPU has room for it. Otherwise each takes a copy.");

    /** For {@link ServiceLoader}. */
    public ProxyComponent() {}

    @Override
    public String name() {
        return "proxy";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, RING_SLOTS, KERNEL);
    }

    @Override
    public DeviceCode deviceCode() {
        return new HeaderPart(
                KernelSource.texts(
                        ProxyComponent.class::getResourceAsStream, "oshmem_proxy.cuh", "oshmem_proxy_server.cuh"),
                "oshmem_transfer_proxy_1");
    }

    @Override
    public Offer<Function<TransferContext, Transfer>> query(Settings settings) {
        int slots = Integer.highestOneBit(settings.get(RING_SLOTS));
        return Offer.of(
                settings.get(PRIORITY),
                () -> context -> new Proxy(context, new Layout(context.job().nPes(), slots), settings.get(KERNEL)));
    }
}
