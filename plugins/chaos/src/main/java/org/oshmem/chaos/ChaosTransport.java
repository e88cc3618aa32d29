package org.oshmem.chaos;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.oshmem.spi.ForwardingTransport;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;

/** Wraps each context, and delivers what the contexts hold while the program makes no call. */
final class ChaosTransport extends ForwardingTransport {
    private static final long MIN_ROUND_NANOS = 1_000_000;

    private final Job job;
    private final Network network;
    private final List<Backlog> backlogs = new CopyOnWriteArrayList<>();
    private final AtomicInteger opened = new AtomicInteger();
    private final Thread courier;
    private volatile boolean closed;
    private volatile boolean aborted;

    ChaosTransport(Transport transport, Job job, Network network) {
        super(transport);
        this.job = job;
        this.network = network;
        this.courier =
                Thread.ofPlatform().daemon().name("oshmem-chaos-" + job.myPe()).unstarted(this::makeRounds);
    }

    @Override
    public Spml openContext() {
        Spml context = super.openContext();
        if (network.seed() == 0) {
            return new DistantSpml(context, network);
        }
        int number = opened.getAndIncrement();
        if (number == 0) {
            courier.start();
        }
        Backlog backlog = new Backlog(context, job.nPes());
        backlogs.add(backlog);
        Runnable onClose = () -> {
            backlogs.remove(backlog);
            flush(backlog);
        };
        return new DistantSpml(
                new ReorderingSpml(context, network, backlog, new Dice(network, number), courier, onClose), network);
    }

    private void makeRounds() {
        while (!closed) {
            LockSupport.parkNanos(Math.max(network.delayNanos(), MIN_ROUND_NANOS));
            try {
                backlogs.forEach(Backlog::tryDeliverDue);
            } catch (RuntimeException e) {
                var _ = job.fail(
                        job.myPe(), "spml chaos could not deliver an operation of PE " + job.myPe() + ": " + e);
            }
        }
    }

    private void flush(Backlog backlog) {
        try {
            backlog.deliverAll();
        } catch (RuntimeException e) {
            backlog.discard();
            if (!aborted) { // else the memory or the peer is gone, and the user has heard why
                throw e;
            }
        }
    }

    /** No quiet follows a post, so one may still be held when its region goes. */
    @Override
    public void detach(Region region) {
        backlogs.forEach(this::flush);
        super.detach(region);
    }

    @Override
    public void expectDepartures() {
        backlogs.forEach(this::flush);
        super.expectDepartures();
    }

    @Override
    public void abort() {
        aborted = true;
        super.abort();
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(courier);
        super.close();
    }
}
