package org.oshmem.runtime.relay;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ObjIntConsumer;
import org.oshmem.ShmemException;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.util.Log;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuPort;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/** A PE's relay: the thread that runs the tasks of all its channels side by side. */
public final class Relay {
    private static final int CHANNELS_IN_SLAB = 64;
    private static final long STUCK_NANOS = 50_000_000;
    private static final long RELEASE_PAUSE_NANOS = 200_000;
    private static final int QUIET_ROUNDS = 50;
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    private final Health health;
    private final Waiter waiter;
    private final Spml spml;
    private final GpuPort gpu;
    private final Gpu.Stream stream;
    private final Lane.Tools tools;
    private final Thread thread;
    private final List<Channel> channels = new CopyOnWriteArrayList<>();
    private final Deque<MemorySegment> freeWords = new ArrayDeque<>();
    private final ObjIntConsumer<Frame> hearer = this::hear;

    /** Held during a step. It guards the lanes and their tools. */
    private final ReentrantLock stepping = new ReentrantLock(true);

    /** By channel and PE. Frames can come before this PE has opened their channel. */
    private final Map<Long, Map<Integer, Lane>> lanes = new HashMap<>();

    private volatile long workedNanos;
    private volatile boolean isWoken;
    private volatile boolean isClosed;

    /**
     * Starts the thread.
     *
     * @param spml the world's on the default context, whose posts the stall detector can flush
     * @param region host memory of {@link #regionBytes} on every PE
     */
    public Relay(Health health, Job job, Spml spml, Region region, long chunkBytes, GpuPort gpu) {
        this.health = health;
        this.waiter = job.waiter();
        this.spml = spml;
        this.gpu = gpu;
        long chunksBytes = chunksBytes(chunkBytes);
        try {
            long _ = gpu.map(region.address(), chunksBytes, false);
        } catch (ShmemException e) {
            Log.warn("Large GPU messages between hosts will be slow, since their buffers cannot be pinned: "
                    + e.getMessage());
        }
        MemorySegment pinned = gpu.pinned(Copier.PINNED_BYTES);
        this.stream = gpu.createStream();
        Copier copier = new Copier(stream, pinned);
        this.tools = new Lane.Tools(
                health,
                new Rings(spml, region, chunksBytes, job.myPe(), job.nPes()),
                new Chunks(spml, region, chunkBytes, copier),
                copier);
        this.thread = new LibraryThread("oshmem-relay-" + job.myPe(), this::run);
        thread.start();
    }

    private static long chunksBytes(long chunkBytes) {
        return ByteSizes.roundUp(Chunks.regionBytes(chunkBytes), ByteSizes.PAGE);
    }

    public static long regionBytes(int nPes, long chunkBytes) {
        return chunksBytes(chunkBytes) + ByteSizes.roundUp(Rings.bytes(nPes), ByteSizes.PAGE);
    }

    /** {@code id} must be the same on all members, and unlike that of their other channels. */
    public synchronized Channel open(long id) {
        if (freeWords.isEmpty()) {
            MemorySegment slab = gpu.pinned(CHANNELS_IN_SLAB * Channel.PINNED_BYTES);
            for (int i = 0; i < CHANNELS_IN_SLAB; i++) {
                freeWords.add(slab.asSlice(i * Channel.PINNED_BYTES, Channel.PINNED_BYTES));
            }
        }
        Channel channel = new Channel(id, freeWords.remove(), this::wake, this::forget);
        channels.add(channel);
        return channel;
    }

    private synchronized void forget(Channel channel) {
        if (health.failure() != null) {
            return; // a stream may still wait on it
        }
        stepping.lock();
        try {
            channels.remove(channel);
            lanes.remove(channel.id);
        } finally {
            stepping.unlock();
        }
        freeWords.add(channel.words);
    }

    /** Says that a task may come soon. Without this the thread finds it too, but up to a millisecond later. */
    public void wake() {
        isWoken = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        try {
            for (long state = Waiter.START; !isClosed && health.failure() == null; ) {
                if (step() || isWoken) {
                    isWoken = false;
                    state = Waiter.START;
                } else {
                    state = waiter.idle(state, Waiter.ANY_PE);
                }
            }
        } catch (RuntimeException | Error e) {
            health.failQuietlyBecauseOf(e);
        }
        if (health.failure() != null) {
            releaseStreams();
        }
    }

    /**
     * A stream clears its word after each wait, and may have many more to come. That of another library's graph is not
     * drained before the PE closes, so this goes on until no wait has come for a while.
     */
    private void releaseStreams() {
        boolean _ = health.finishFailing(); // kernels must see the abort before they see data that never came
        for (int quietRounds = 0; !isClosed || quietRounds < QUIET_ROUNDS; quietRounds++) {
            for (Channel channel : channels) {
                quietRounds = channel.isTaken() ? 0 : quietRounds;
                channel.finish();
            }
            LockSupport.parkNanos(RELEASE_PAUSE_NANOS);
        }
    }

    /** Does all that can be done now, and returns whether there was anything. */
    private boolean step() {
        stepping.lock();
        try {
            int _ = spml.progress();
            boolean worked = tools.rings().advance(hearer);
            for (int i = 0; i < channels.size(); i++) {
                worked |= startNext(channels.get(i));
            }
            worked |= tools.chunks().advance();
            worked |= tools.copier().advance();
            if (worked) {
                workedNanos = System.nanoTime();
            }
            return worked;
        } finally {
            stepping.unlock();
        }
    }

    private void hear(Frame frame, int pe) {
        // A count can come after this PE has closed the channel.
        if (frame.kind() != Frame.Kind.MATCHED || lanes.containsKey(frame.channel())) {
            lane(frame.channel(), pe).hear(frame);
        }
    }

    private Lane lane(long channel, int pe) {
        return lanes.computeIfAbsent(channel, _ -> new HashMap<>())
                .computeIfAbsent(pe, _ -> new Lane(channel, pe, tools));
    }

    private boolean startNext(Channel channel) {
        Task task = channel.poll();
        switch (task) {
            case null -> {}
            case Task.Messages(List<Task.Message> all) -> {
                Countdown unfinished = new Countdown(all.size(), channel::finish);
                all.forEach(message -> start(message, lane(channel.id, message.pe()), unfinished));
            }
            case Task.Alltoallv blocks -> {
                List<Lane> toMembers = blocks.members().stream()
                        .map(member -> lane(channel.id, member.pe()))
                        .toList();
                new VariableBlocks(blocks, toMembers, tools, channel::finish).start();
            }
        }
        return task != null;
    }

    private static void start(Task.Message message, Lane lane, Runnable then) {
        Shape shape = new Shape(message.type(), message.count(), message.isHeaderOnly(), message.signature());
        if (message.sends()) {
            lane.send(message.address(), shape, 0, then);
        } else {
            lane.expect(arrival -> arrival.receive(message.address(), shape, 0, then));
        }
    }

    /**
     * Returns the PEs that tasks have long been waiting for. It takes a step first, so the answer allows for all that had
     * arrived when it was called.
     */
    public List<Integer> awaitedPes() {
        if (System.nanoTime() - workedNanos < STUCK_NANOS) {
            return List.of();
        }
        stepping.lock();
        try {
            if (isClosed || step()) {
                return List.of();
            }
            return lanes.values().stream()
                    .flatMap(ofChannel -> ofChannel.values().stream())
                    .filter(Lane::waitsForPeer)
                    .map(lane -> lane.pe)
                    .distinct()
                    .toList();
        } finally {
            stepping.unlock();
        }
    }

    /** Closes it once that stream is idle. After a failure, the stream may still need to be released. */
    public void closeAfter(Gpu.Stream last) {
        try {
            for (long start = System.nanoTime();
                    !isClosed && !last.isIdle() && System.nanoTime() - start < CLOSE_TIMEOUT.toNanos(); ) {
                LockSupport.parkNanos(RELEASE_PAUSE_NANOS);
            }
        } catch (ShmemException _) {
            // An error has destroyed the GPU's context, and the stream with it.
        }
        close();
    }

    /** No stream may wait for a task any more. Only the first call has an effect. */
    public synchronized void close() {
        if (isClosed) {
            return;
        }
        isClosed = true;
        wake();
        boolean wasInterrupted = Thread.interrupted();
        try {
            boolean _ = thread.join(CLOSE_TIMEOUT);
        } catch (InterruptedException _) {
            wasInterrupted = true;
        } finally {
            stream.close();
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
