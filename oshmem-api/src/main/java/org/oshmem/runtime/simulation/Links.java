package org.oshmem.runtime.simulation;

import java.util.function.DoubleConsumer;

/**
 * The network. Each host, and each rack, has a link in either direction, which carries one message at a time. Nothing else
 * is shared.
 */
final class Links {
    /** About what the protocols add to each message. */
    private static final long HEADER_BYTES = 64;

    private final Scheduler scheduler;
    private final Layout layout;
    private final Model model;

    // When each link is free again.
    private final double[] fromHost;
    private final double[] toHost;
    private final double[] fromRack;
    private final double[] toRack;

    Links(Scheduler scheduler, Layout layout) {
        this.scheduler = scheduler;
        this.layout = layout;
        this.model = layout.model();
        this.fromHost = new double[layout.hosts()];
        this.toHost = new double[layout.hosts()];
        this.fromRack = new double[layout.hosts()];
        this.toRack = new double[layout.hosts()];
    }

    Model.Level between(int one, int other) {
        if (layout.hostOf(one) == layout.hostOf(other)) {
            return model.host();
        }
        return layout.rackOf(one) == layout.rackOf(other) ? model.network() : model.racks();
    }

    /**
     * Sends a message between two members on different hosts, now.
     *
     * @param onArrival is given the time, once the last byte is there
     * @return when the last byte has left the sender's host
     */
    double send(int from, int to, long bytes, DoubleConsumer onArrival) {
        double onHostLink = model.network().nanosFor(bytes + HEADER_BYTES);
        double onRackLink = model.racks().nanosFor(bytes + HEADER_BYTES);
        boolean leavesRack = layout.rackOf(from) != layout.rackOf(to);
        double leaves = reserve(fromHost, layout.hostOf(from), scheduler.now(), onHostLink);
        double passes = leavesRack ? reserve(fromRack, layout.rackOf(from), leaves, onRackLink) : leaves;
        // The links of a path work at the same time, so the slowest one counts.
        scheduler.at(passes + between(from, to).latency(), () -> {
            double enters =
                    leavesRack ? reserve(toRack, layout.rackOf(to), scheduler.now(), onRackLink) : scheduler.now();
            double arrives = reserve(toHost, layout.hostOf(to), enters, onHostLink)
                    + Math.max(onHostLink, leavesRack ? onRackLink : 0);
            scheduler.at(arrives, () -> onArrival.accept(arrives));
        });
        return leaves + onHostLink;
    }

    /** Returns when the message enters the link. */
    private static double reserve(double[] freeAt, int link, double earliest, double nanos) {
        double start = Math.max(freeAt[link], earliest);
        freeAt[link] = start + nanos;
        return start;
    }
}
