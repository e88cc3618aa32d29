package org.oshmem.runtime;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Component;
import org.oshmem.runtime.access.CompletionGuard;
import org.oshmem.runtime.algorithm.TeamControl;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.runtime.bootstrap.Topology;
import org.oshmem.runtime.collective.ProgressEngine;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.collective.TeamServices;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.TestRegistry;
import org.oshmem.runtime.memory.Heap;
import org.oshmem.runtime.memory.HeapMap;
import org.oshmem.runtime.memory.HeapOwner;
import org.oshmem.runtime.memory.HostAccess;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.stall.CallHistories;
import org.oshmem.runtime.transport.ContextRoutes;
import org.oshmem.runtime.transport.Meeting;
import org.oshmem.runtime.transport.SpaceTransports;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.transport.ThreadTransport;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.Spml;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Waiter;

/**
 * One PE of a small job of threads, for testing the runtime's parts. It has a world team and a heap, but no algorithms
 * and no stall detector. A PE that throws fails the job, which ends the waits of the others.
 */
public final class TestPe implements HeapOwner {
    private static final Duration DEADLINE = Duration.ofSeconds(20);

    /** What each PE runs. */
    public interface Body<T> {
        void run(T pe) throws Exception;
    }

    /** Adds nothing to a meeting. */
    public record Silent(boolean isCrowded) implements Meeting.Party {
        @Override
        public String greeting() {
            return "";
        }

        @Override
        public boolean hear(List<String> greetings) {
            return isCrowded;
        }

        @Override
        public void attached(SymmetricRegion region, Spml world) {}

        @Override
        public void detached() {}
    }

    public final int me;
    public final Registry registry;
    public final Health health;
    public final WaitRegistry waits = new WaitRegistry();
    public final Backoff backoff;
    public final Transports transports;
    public final ContextRoutes routes;
    public final CompletionGuard guard;
    public final HeapMap heapMap = new HeapMap();
    public final TeamCore world;
    public final Heap heap;

    private TestPe(Bootstrap bootstrap, Registry registry) {
        this.me = bootstrap.rank();
        this.registry = registry;
        this.health = new Health(bootstrap);
        health.listen();
        this.backoff = new Backoff(health, waits, true);
        this.transports = new Transports(registry, bootstrap, health, backoff);
        SetupGather job = SetupGather.through(bootstrap, waits);
        Meeting.Outcome met = transports.meet(
                job, new Silent(true), ByteSizes.roundUp(TeamControl.bytes(bootstrap.size()), ByteSizes.PAGE));
        this.routes = met.routes();
        this.guard = new CompletionGuard(health);
        this.world = new TeamCore(
                new TeamServices(
                        health,
                        backoff,
                        waits,
                        new CallHistories(),
                        guard,
                        transports,
                        routes,
                        new ProgressEngine(backoff),
                        new Topology(Collections.nCopies(bootstrap.size(), "0 0 0 "), _ -> 0, registry.base()),
                        true),
                TeamCore.WORLD,
                job.members(),
                met.region());
        this.heap = new Heap(registry, health, this, host(), HostAccess.INSTANCE, heapMap, false);
    }

    /** Runs PEs that map each other's memory. */
    public static void run(int nPes, Body<TestPe> body) {
        run(nPes, true, body);
    }

    public static void run(int nPes, boolean mapped, Body<TestPe> body) {
        run(nPes, Map.of(), List.of(transport(mapped)), body);
    }

    public static void run(
            int nPes, Map<String, String> parameters, List<? extends Component> components, Body<TestPe> body) {
        Registry registry = TestRegistry.of(parameters, components);
        runBootstraps(nPes, bootstrap -> {
            TestPe pe = new TestPe(bootstrap, registry);
            body.run(pe);
            bootstrap.allGather(new byte[0]);
            pe.transports.close();
        });
    }

    public static SpmlComponent transport(boolean mapped) {
        return ThreadTransport.component("threads", 10, pe -> new ThreadTransport(pe, mapped));
    }

    /** Runs PEs that have only a bootstrap, and fails with the first thing that one of them throws. */
    public static void runBootstraps(int nPes, Body<Bootstrap> body) {
        ThreadJob job = new ThreadJob(nPes, false);
        AtomicReference<Throwable> first = new AtomicReference<>();
        CountDownLatch running = new CountDownLatch(nPes);
        for (int rank = 0; rank < nPes; rank++) {
            Bootstrap member = job.member(rank);
            Thread.ofPlatform().daemon().start(() -> {
                try {
                    body.run(member);
                } catch (Throwable e) {
                    first.compareAndSet(null, e);
                    job.abort(member.rank(), e.toString());
                } finally {
                    running.countDown();
                }
            });
        }
        if (!await(running)) {
            job.abort(0, "the deadline passed");
            throw new AssertionError("the job did not end in " + DEADLINE, first.get());
        }
        if (first.get() != null) {
            throw new AssertionError("a PE threw " + first.get(), first.get());
        }
    }

    /** Returns whether the latch opened before the deadline. */
    public static boolean await(CountDownLatch latch) {
        try {
            return latch.await(DEADLINE.toSeconds(), SECONDS);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public SpaceTransports host() {
        return transports.get(MemorySpace.HOST);
    }

    /** Collective. */
    public SymmetricRegion newRegion(long bytes) {
        return collectively(
                "newRegion", () -> host().createRegion(control(), ByteSizes.roundUp(bytes, ByteSizes.PAGE)));
    }

    /** Collective. */
    public LongArray longs(long count) {
        return (LongArray) heap.allocate(ElementType.LONG, count);
    }

    public void barrier() {
        world.collectively("barrier", world.control::barrier);
    }

    /** Waits as the runtime's own waits do, so it ends if the job fails. */
    public void awaitTrue(BooleanSupplier condition) {
        Waiter waiter = backoff.waiter(() -> "the test");
        for (long state = Waiter.START; !condition.getAsBoolean(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
    }

    @Override
    public <R> R collectively(String description, Supplier<R> body) {
        return world.collectively(description, body);
    }

    @Override
    public SetupGather control() {
        return world.control;
    }

    @Override
    public void quiet() {
        routes.quiet();
    }

    @Override
    public void awaitLastUse() {
        world.control.barrier();
    }
}
