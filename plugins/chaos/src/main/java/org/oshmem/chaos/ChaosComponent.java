package org.oshmem.chaos;

import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Job;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;

/** Offers to wrap the host transports if a seed, a message cost or a number of hosts is set. */
public final class ChaosComponent implements SpmlComponent {
    private static final Param<Integer> PRIORITY = Param.priority(50);
    private static final Param<Integer> SEED = Param.integer("seed", 0)
            .level(Level.USER_BASIC)
            .sameOnAllPes()
            .help("Any number but 0 delays and reorders operations, so that a missing fence or quiet shows.");
    private static final Param<Integer> DELAY = Param.integer("delay", 1000)
            .range(1, 1_000_000)
            .level(Level.USER_DETAIL)
            .help("The most microseconds for which an operation is held back.");
    private static final Param<Integer> MESSAGE_COST = Param.integer("message_cost", 0)
            .range(0, 1_000_000_000)
            .synonym("chaos_message_cost")
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help("Nanoseconds for which each message to another host keeps its sender busy. It needs no seed.");
    private static final Param<Integer> HOSTS = Param.integer("hosts", 0)
            .range(0, Integer.MAX_VALUE)
            .level(Level.USER_DETAIL)
            .sameOnAllPes()
            .help(
                    "Acts as if PE p were on host p modulo this, and leaves traffic within a host alone. With 0 no memory is mapped.");

    /** For {@link ServiceLoader}. */
    public ChaosComponent() {}

    @Override
    public String name() {
        return "chaos";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, SEED, DELAY, MESSAGE_COST, HOSTS);
    }

    @Override
    public Offer<Transport> query(Job job, MemorySpace space, Settings settings) {
        return Offer.decline("it only wraps other transports");
    }

    @Override
    public Offer<UnaryOperator<Transport>> wrap(Job job, MemorySpace space, Settings settings) {
        Network network = new Network(
                job.myPe(),
                settings.get(HOSTS),
                settings.get(SEED),
                TimeUnit.MICROSECONDS.toNanos(settings.get(DELAY)),
                settings.get(MESSAGE_COST));
        if (!isOn(settings)) {
            return Offer.decline("none of spml_chaos_seed, spml_chaos_message_cost and spml_chaos_hosts is set");
        }
        if (space != MemorySpace.HOST) {
            return Offer.decline("it serves host memory only");
        }
        return Offer.of(settings.get(PRIORITY), () -> transport -> new ChaosTransport(transport, job, network));
    }

    @Override
    public int pretendedHosts(int nPes, Settings settings) {
        if (!isOn(settings)) {
            return 1;
        }
        return settings.get(HOSTS) == 0 ? nPes : settings.get(HOSTS);
    }

    private static boolean isOn(Settings settings) {
        return settings.get(SEED) != 0 || settings.get(MESSAGE_COST) != 0 || settings.get(HOSTS) != 0;
    }
}
