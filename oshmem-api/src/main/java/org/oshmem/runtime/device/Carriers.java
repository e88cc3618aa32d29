package org.oshmem.runtime.device;

import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.relay.Channel;
import org.oshmem.runtime.relay.Relay;
import org.oshmem.runtime.util.Resources;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuTeam;

/**
 * What carries a PE's GPU work beside its own kernels: the relay, and the teams' resources, such as NCCL's communicators.
 * It aborts them if the job fails, and closes them once no stream needs them.
 */
final class Carriers {
    private record Held(long teamId, GpuTeam.Resource resource) {}

    private final Health health;
    private final @Nullable Relay relay;
    private final Gpu.Stream defaultStream;
    private final List<Held> held = new CopyOnWriteArrayList<>();

    Carriers(Health health, @Nullable Relay relay, Gpu.Stream defaultStream) {
        this.health = health;
        this.relay = relay;
        this.defaultStream = defaultStream;
        health.onFailure(() -> held.forEach(each -> each.resource().abort()));
    }

    void hold(long teamId, GpuTeam.Resource resource) {
        held.add(new Held(teamId, resource));
        if (health.failure() != null) {
            resource.abort();
        }
    }

    boolean hasRelay() {
        return relay != null;
    }

    /** Returns null if there is no relay. */
    @Nullable
    Channel openChannel(long teamId, long channelId) {
        if (relay == null) {
            return null;
        }
        Channel channel = relay.open(channelId);
        hold(teamId, channel);
        return channel;
    }

    /** Says that a graph is about to run, which may hold tasks for the relay. */
    void wake() {
        if (relay != null) {
            relay.wake();
        }
    }

    /** Fails the job if a resource has a fault. */
    void reportFaults() {
        for (Held each : held) {
            String fault = each.resource().fault();
            if (fault != null) {
                health.failQuietly(health.myPe(), fault);
            }
        }
    }

    /** {@link Relay#awaitedPes}. */
    List<Integer> awaitedPes() {
        return relay == null ? List.of() : relay.awaitedPes();
    }

    /** Closes the resources of those teams, except any that a graph may hold on to. */
    void closeOf(LongPredicate isUnused) {
        closeEach(each -> isUnused.test(each.teamId()) && !each.resource().isInGraphs());
    }

    /** All PEs take the teams in one order, since closing may be collective. */
    private void closeEach(Predicate<Held> isUnused) {
        List<Held> unused = held.stream()
                .filter(isUnused)
                .sorted(Comparator.comparingLong(Held::teamId))
                .toList();
        held.removeAll(unused);
        Resources steps = new Resources();
        unused.forEach(each -> steps.add(each.resource()::close));
        steps.close();
    }

    /** Every stream but the default one has been drained. */
    void stopRelay() {
        if (relay != null) {
            relay.closeAfter(defaultStream);
        }
    }

    /** As for {@link #stopRelay}; and the program's graphs are gone. */
    void close() {
        closeEach(_ -> true);
        stopRelay();
    }
}
