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

/** Wraps each context, and runs the thread that delivers delayed operations while the program makes no calls. */
final class ChaosTransport extends ForwardingTransport {
    private static final long MIN_PERIOD_NANOS = 1_000_000;

    private final Job job;
    private final Network network;
    private final List<Backlog> backlogs = new CopyOnWriteArrayList<>();
    private final AtomicInteger opened = new AtomicInteger();
    private final Thread deliveryThread;
    private volatile boolean closed;
    private volatile boolean aborted;

    ChaosTransport(Transport transport, Job job, Network network) {
        super(transport);
        this.job = job;
        this.network = network;
        this.deliveryThread =
                Thread.ofPlatform().daemon().name("oshmem-chaos-" + job.myPe()).unstarted(this::deliverPeriodically);
    }

    @Override
    public Spml openContext() {
        Spml context = super.openContext();
        if (network.seed() == 0) {
            return new SimulatedNetworkSpml(context, network);
        }
        int number = opened.getAndIncrement();
        if (number == 0) {
            deliveryThread.start();
        }
        Backlog backlog = new Backlog(context, job.nPes());
        backlogs.add(backlog);
        Runnable onClose = () -> {
            backlogs.remove(backlog);
            flush(backlog);
        };
        return new SimulatedNetworkSpml(
                new ReorderingSpml(
                        context, network, backlog, new RandomDelays(network, number), deliveryThread, onClose),
                network);
    }

    private void deliverPeriodically() {
        while (!closed) {
            LockSupport.parkNanos(Math.max(network.delayNanos(), MIN_PERIOD_NANOS));
            try {
                backlogs.forEach(Backlog::tryDeliverDue);
            } catch (RuntimeException | Error e) {
                job.failBecauseOf(e);
            }
        }
    }

    private void flush(Backlog backlog) {
        try {
            backlog.deliverAll();
        } catch (RuntimeException e) {
            backlog.discard();
            // After an abort the memory or the peer may be gone, and the failure has already been reported.
            if (!aborted) {
                throw e;
            }
        }
    }

    /** Flushes first: posts need no quiet, so one may still be queued when its region is freed. */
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
        LockSupport.unpark(deliveryThread);
        super.close();
    }
}
