package org.oshmem.testkit;

import java.util.List;
import java.util.function.UnaryOperator;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.ForwardingSpml;
import org.oshmem.spi.ForwardingTransport;
import org.oshmem.spi.Job;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;

/** A wrapper whose strided puts lose their last block, or whose fences order no program's puts. */
public final class FaultyTransport implements SpmlComponent {
    private static final Param<String> FAULT = Param.string("fault", "").help("short or no_fence");

    @Override
    public String name() {
        return "faulty";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(FAULT);
    }

    @Override
    public Offer<Transport> query(Job job, MemorySpace space, Settings settings) {
        return Offer.decline("it only wraps");
    }

    @Override
    public Offer<UnaryOperator<Transport>> wrap(Job job, MemorySpace space, Settings settings) {
        String fault = settings.get(FAULT);
        return fault.isEmpty()
                ? Offer.decline("it has no fault")
                : Offer.of(
                        60,
                        () -> transport -> new ForwardingTransport(transport) {
                            @Override
                            public Spml openContext() {
                                return new Broken(super.openContext(), fault);
                            }
                        });
    }

    private static final class Broken extends ForwardingSpml {
        private final String fault;

        Broken(Spml context, String fault) {
            super(context);
            this.fault = fault;
        }

        @Override
        public void putStrided(
                Region dest,
                long to,
                long destStride,
                Memory source,
                long from,
                long sourceStride,
                long blockBytes,
                long blocks,
                int pe) {
            super.putStrided(
                    dest,
                    to,
                    destStride,
                    source,
                    from,
                    sourceStride,
                    blockBytes,
                    blocks - (fault.equals("short") ? 1 : 0),
                    pe);
        }

        @Override
        public void fence() {
            if (!fault.equals("no_fence")) {
                super.fence();
            }
        }
    }
}
