package org.oshmem.runtime.stall;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.runtime.health.Failure;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitRecord;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/** The stall detectors of a job, run by one thread on a simulated clock and a simulated network. */
final class SimulatedJob {
    static final long STEP = millis(10);
    static final long PERIOD = millis(100);

    final List<SimulatedPe> pes = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    /** How long each of the detectors' messages takes; a negative time loses it. */
    LongSupplier delay = () -> 0;

    long now = millis(12_345);

    private final ThreadJob job;
    private final PriorityQueue<Scheduled> scheduled =
            new PriorityQueue<>(Comparator.comparingLong(Scheduled::due).thenComparingLong(Scheduled::order));
    private long order;

    private record Scheduled(long due, long order, Runnable action) {}

    /** One PE. Tests set what it waits for, and it then checks that on every step. */
    final class SimulatedPe {
        final int rank;
        final WaitRegistry waits = new WaitRegistry();
        final CallHistories histories = new CallHistories();
        final List<Thread> threads = new ArrayList<>(List.of(Thread.currentThread()));
        final MemorySegment memory;
        final StallWatchdog watchdog;
        final RecordedCalls world;
        final List<WaitRecord> blockedIn = new ArrayList<>();

        /** The program's messages that it has sent and that have not arrived. A flush ends only when there are none. */
        int inFlight;

        /** As a process that has been sent SIGSTOP. */
        boolean isStopped;

        private long nextStep;

        SimulatedPe(int rank, int nPes, StallLimits limits) {
            Bootstrap bootstrap = job.member(rank);
            Health health = new Health(bootstrap);
            health.listen();
            this.rank = rank;
            this.memory = Arena.ofAuto().allocate(StallWatchdog.bytes(nPes), Long.BYTES);
            this.watchdog = new StallWatchdog(
                    bootstrap, health, waits, histories, () -> threads, limits, () -> now, warnings::add);
            Members members = Members.world(nPes, rank);
            this.world = new RecordedCalls(0, members);
            histories.add(world.history);
            watchdog.attach(regionOf(memory), 0, new Network(), members);
        }

        void call(String text) {
            world.call(text);
        }

        void waitFor(WaitKind kind, int pe) {
            boolean isCollective = kind == WaitKind.COLLECTIVE;
            WaitRecord wait = new WaitRecord(
                    kind,
                    isCollective ? world.toString() : "recv(" + pe + ")",
                    pe,
                    isCollective ? List.of(0L) : List.of(),
                    now);
            blockedIn.add(wait);
            waits.add(wait);
        }

        /** As a real thread does, it leaves its record behind. */
        void stopWaiting() {
            blockedIn.clear();
        }

        void leave() {
            watchdog.markHostLeaving();
            watchdog.markLeaving();
            waitFor(WaitKind.OTHER, Waiter.ANY_PE);
        }

        /** For a waiting thread, once none of its PE's messages is in flight. */
        void flushIfAsked() {
            waits.flushIfAsked(new Backoff.Traffic() {
                @Override
                public boolean progress() {
                    return false;
                }

                @Override
                public void flush() {}
            });
        }

        private void step() {
            blockedIn.forEach(wait -> wait.checked(now));
            if (!blockedIn.isEmpty() && inFlight == 0) {
                flushIfAsked();
            }
            if (now >= nextStep) {
                nextStep = now + watchdog.step();
            }
        }
    }

    private final class Network extends PostOnlySpml {
        @Override
        void deliver(int pe, Consumer<MemorySegment> write) {
            long nanos = delay.getAsLong();
            if (nanos >= 0) {
                after(nanos, () -> write.accept(pes.get(pe).memory));
            }
        }
    }

    /** A transport that can only post. */
    abstract static class PostOnlySpml implements Spml {
        abstract void deliver(int pe, Consumer<MemorySegment> write);

        @Override
        public void post(
                Region dest,
                long destOffset,
                Memory source,
                long sourceOffset,
                long bytes,
                long flagOffset,
                long flag,
                int pe) {
            byte[] data = source.segment().asSlice(sourceOffset, bytes).toArray(JAVA_BYTE);
            deliver(pe, memory -> {
                MemorySegment.copy(data, 0, memory, JAVA_BYTE, destOffset, data.length);
                memory.set(JAVA_LONG, flagOffset, flag);
            });
        }

        @Override
        public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
            throw new AssertionError("a detector must only post");
        }

        @Override
        public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
            throw new AssertionError("a detector must only post");
        }

        @Override
        public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
            throw new AssertionError("a detector must only post");
        }

        @Override
        public void fence() {}

        @Override
        public void quiet() {
            throw new AssertionError("a detector must not wait");
        }
    }

    static Region regionOf(MemorySegment memory) {
        return (Region)
                Proxy.newProxyInstance(Region.class.getClassLoader(), new Class<?>[] {Region.class}, (_, method, _) -> {
                    assertThat(method.getName()).isEqualTo("segment");
                    return memory;
                });
    }

    static long millis(long millis) {
        return TimeUnit.MILLISECONDS.toNanos(millis);
    }

    static long seconds(long seconds) {
        return TimeUnit.SECONDS.toNanos(seconds);
    }

    /** With the default parameters. */
    SimulatedJob(int nPes) {
        this(nPes, new StallLimits(seconds(60), StallLimits.NEVER, StallLimits.NEVER, 0, true, PERIOD));
    }

    SimulatedJob(int nPes, StallLimits limits) {
        job = new ThreadJob(nPes, false);
        for (int rank = 0; rank < nPes; rank++) {
            pes.add(new SimulatedPe(rank, nPes, limits));
        }
    }

    SimulatedPe pe(int rank) {
        return pes.get(rank);
    }

    void after(long nanos, Runnable action) {
        scheduled.add(new Scheduled(now + nanos, order++, action));
    }

    /** Runs for so long, or until the job fails, and returns the failure or null. */
    Failure run(long nanos) {
        for (long end = now + nanos; now < end && job.failure() == null; now += STEP) {
            while (!scheduled.isEmpty() && scheduled.element().due() <= now) {
                scheduled.remove().action().run();
            }
            for (SimulatedPe pe : pes) {
                if (!pe.isStopped) {
                    pe.step();
                }
            }
        }
        return job.failure();
    }
}
