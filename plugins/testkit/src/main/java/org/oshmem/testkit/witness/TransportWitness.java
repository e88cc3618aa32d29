package org.oshmem.testkit.witness;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.ForwardingSpml;
import org.oshmem.spi.ForwardingTransport;
import org.oshmem.spi.Job;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;

/** The outermost wrapper. It notes which transports carry data, and can hide their mappings so that they must. */
public final class TransportWitness implements SpmlComponent {
    private static final Param<Integer> PRIORITY = Param.priority(-1);
    private static final Param<Boolean> UNMAPPED =
            Param.bool("unmapped", false).help("Hides mappings, so that every operation reaches the transport.");

    // Static, because the runtime makes the instances. The suites run one job at a time.
    private static final Set<Class<?>> USED = ConcurrentHashMap.newKeySet();
    private static final AtomicBoolean MAPS = new AtomicBoolean();

    /** For {@link ServiceLoader}. */
    public TransportWitness() {}

    /** Before a job. */
    public static void forget() {
        USED.clear();
        MAPS.set(false);
    }

    /** The classes of the transports that were given an operation, or gave a mapping. */
    public static Set<Class<?>> used() {
        return Set.copyOf(USED);
    }

    /** Whether some transport gave a mapping. */
    public static boolean sawMapping() {
        return MAPS.get();
    }

    @Override
    public String name() {
        return "testkit";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, UNMAPPED);
    }

    @Override
    public Offer<Transport> query(Job job, MemorySpace space, Settings settings) {
        return Offer.decline("it only wraps other transports");
    }

    @Override
    public Offer<UnaryOperator<Transport>> wrap(Job job, MemorySpace space, Settings settings) {
        boolean hides = settings.get(UNMAPPED);
        return Offer.of(
                settings.get(PRIORITY),
                () -> transport -> new ForwardingTransport(transport) {
                    @Override
                    public Spml openContext() {
                        return new Watched(super.openContext(), transport.getClass(), hides);
                    }
                });
    }

    /** Records the transport when it maps, puts or gets. Every job does one of these as it starts. */
    private static final class Watched extends ForwardingSpml {
        private final Spml context;
        private final Class<?> transport;
        private final boolean hides;

        Watched(Spml context, Class<?> transport, boolean hides) {
            super(context);
            this.context = context;
            this.transport = transport;
            this.hides = hides;
        }

        @Override
        public @Nullable MemorySegment mapped(Region region, int pe) {
            MemorySegment mapping = hides ? null : super.mapped(region, pe);
            if (mapping != null) {
                USED.add(transport);
                MAPS.set(true);
            }
            return mapping;
        }

        @Override
        public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
            USED.add(transport);
            super.put(dest, destOffset, source, sourceOffset, bytes, pe);
        }

        @Override
        public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
            USED.add(transport);
            super.get(dest, destOffset, source, sourceOffset, bytes, pe);
        }

        // ForwardingSpml makes these two blocking, which would leave the transport's own forms untested.

        @Override
        public void putSignalNbi(
                Region dest,
                long destOffset,
                Memory source,
                long sourceOffset,
                long bytes,
                AtomicOp op,
                Region signal,
                long signalOffset,
                long value,
                int pe) {
            context.putSignalNbi(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, pe);
        }

        @Override
        public void fetchAtomicNbi(
                Memory result,
                long resultOffset,
                AtomicOp op,
                Region dest,
                long offset,
                int width,
                long operand,
                long expected,
                int pe) {
            context.fetchAtomicNbi(result, resultOffset, op, dest, offset, width, operand, expected, pe);
        }
    }
}
