package org.oshmem.spml.ucx;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.oshmem.JobFailedException;
import org.oshmem.spi.Job;

/**
 * Finds a peer that has fallen silent. A link that goes down closes no connection, and TCP would retry for a quarter
 * of an hour. Each PE asks one on the next host, and in turn those that it is connected to. For the progress thread.
 */
final class Heartbeat {
    private static final long BEAT_NANOS = 500_000_000;

    private final UcxTransport transport;
    private final Worker service;
    private final int timeoutSeconds;
    private final int nPes;
    private final int partner;

    /** The beat in which each PE was asked, until it answers. Beats, not time: this JVM may have been paused itself. */
    private final Map<Integer, Long> askedAt = new HashMap<>();

    private long beats;
    private long lastBeat = System.nanoTime();
    private int turn;

    Heartbeat(UcxTransport transport, Job job, Worker service, int timeoutSeconds) {
        this.transport = transport;
        this.service = service;
        this.timeoutSeconds = job.isOneJvm() ? 0 : timeoutSeconds;
        this.nPes = job.nPes();
        this.partner = IntStream.range(1, nPes)
                .map(step -> (job.myPe() + step) % nPes)
                .filter(pe -> !job.sharesHost(pe))
                .findFirst()
                .orElse((job.myPe() + 1) % nPes);
    }

    void tick() {
        if (timeoutSeconds != 0 && !transport.isEnding() && System.nanoTime() - lastBeat >= BEAT_NANOS) {
            lastBeat = System.nanoTime();
            beats++;
            service.ifOpen(this::beat);
        }
    }

    private void beat() {
        askedAt.forEach((pe, beat) -> {
            if ((beats - beat) * BEAT_NANOS >= TimeUnit.SECONDS.toNanos(timeoutSeconds)) {
                transport.noteLost(pe, "it has not answered for " + timeoutSeconds + " s (spml_ucx_timeout)");
            }
        });
        ask(partner);
        turn = IntStream.rangeClosed(1, nPes)
                .map(step -> (turn + step) % nPes)
                .filter(service::isConnectedTo)
                .findFirst()
                .orElse(partner);
        ask(turn);
    }

    private void ask(int pe) {
        try {
            if (askedAt.putIfAbsent(pe, beats) == null) {
                service.requests.ask(
                        pe, service.requests.prepare(Requests.GATHER, 0, 0, 0, 0, 0), 0, _ -> askedAt.remove(pe));
            }
        } catch (JobFailedException _) {
            // The job has been told.
        }
    }
}
