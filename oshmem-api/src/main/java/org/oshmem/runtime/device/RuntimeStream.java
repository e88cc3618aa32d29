package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.oshmem.Cmp;
import org.oshmem.ShmemException;
import org.oshmem.SignalOp;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitSubject;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Waiter;

/**
 * Checks the calls on a stream, and enqueues them on the GPU. It is also the waiter for its own work, and tells the
 * stall detector which teams have used the stream.
 */
final class RuntimeStream implements DeviceStream, Waiter, WaitSubject {
    final Gpu.Stream queue;

    private final RuntimeDevice device;

    private final Health health;
    private final Map<TeamCore, StreamTeam> streamTeams = new ConcurrentHashMap<>();
    private RuntimeGraph.@Nullable Uses recording;
    private volatile boolean closed;

    RuntimeStream(RuntimeDevice device, Gpu.Stream queue) {
        this.device = device;
        this.health = device.health;
        this.queue = queue;
    }

    /** Checks that a user's stream is that PE's, and open. */
    static RuntimeStream of(DeviceStream stream, String call, Health user) {
        RuntimeStream own = (RuntimeStream) requireNonNull(stream, "stream");
        if (own.health != user) {
            throw new IllegalArgumentException(
                    Errors.at(call, user) + "the stream belongs to another PE or job: " + own.health);
        }
        return own.open(call);
    }

    RuntimeStream open(String call) {
        health.check(call);
        if (closed) {
            throw new IllegalStateException(Errors.at(call, health) + "the stream is closed");
        }
        return this;
    }

    /** Returns the object through which that team's calls are enqueued on this stream. */
    StreamTeam viewOf(DeviceTeam owner) {
        TeamCore team = owner.onDevice().team;
        StreamTeam streamTeam = streamTeams.get(team);
        if (streamTeam == null) {
            streamTeams.keySet().removeIf(TeamCore::isDestroyed);
            streamTeam = streamTeams.computeIfAbsent(team, _ -> new TeamOnStream(owner, this));
        }
        return streamTeam;
    }

    /** Checks that a span is live device memory. During a capture, it also records that the graph uses the span. */
    <T> AbstractSpan<T> use(String call, String role, Span<T> span) {
        AbstractSpan<T> checked = (AbstractSpan<T>) requireNonNull(span, role);
        checked.checkUsable(call, role, health);
        if (checked.isOnHost) {
            throw new IllegalArgumentException(
                    Errors.at(call, health) + role + " is in host memory; on a stream, it must be on the device");
        }
        note(checked);
        return checked;
    }

    /**
     * During a capture, records that the graph uses the span, so that each launch can check that it has not been freed.
     */
    void note(AbstractSpan<?> span) {
        if (recording != null && span instanceof SymmetricArray<?> array) {
            recording.arrays.add(array);
        }
    }

    /** During a capture, records that the graph uses the team. */
    void use(TeamCore team) {
        if (recording != null) {
            recording.teams.add(team);
        }
    }

    /**
     * Makes the next work on this stream wait for the earlier work in that order. During a capture, that is put off
     * until each launch of the graph.
     */
    void follow(StreamOrder order) {
        if (recording != null) {
            recording.orders.add(order);
        } else {
            order.next(queue);
        }
    }

    /** Waits until the stream can take more work. The driver would otherwise block, and could not notice a failure. */
    void awaitRoom(Waiter waiter) {
        for (long state = START; !poll(false); ) {
            state = waiter.idle(state, ANY_PE);
        }
    }

    void awaitIdle(String call, Waiter waiter) {
        if (queue.isCapturing()) {
            throw new IllegalStateException(
                    Errors.at(call, health) + "it waits for a stream that is being captured, whose work does not run");
        }
        for (long state = START; !poll(true); ) {
            state = waiter.idle(state, ANY_PE);
        }
        device.watch.reportFault();
        // The stream also becomes idle when the job fails, and then its work is not complete.
        health.checkNow(call);
    }

    /**
     * Asks whether the stream is idle, or has room. A GPU error fails the job, because it ends all of this PE's GPU
     * work, and peers would wait for that for ever.
     */
    private boolean poll(boolean untilIdle) {
        try {
            return untilIdle ? queue.isIdle() : queue.hasRoom();
        } catch (ShmemException e) {
            throw health.failBecauseOf(e);
        }
    }

    @Override
    public long handle() {
        return open("handle").queue.handle();
    }

    /** Checks a transfer, waits for room, and returns its bytes. */
    private <T> long prepare(String call, Span<T> dest, Span<T> source, long count, int peer) {
        open(call);
        AbstractSpan<T> to = use(call, "dest", dest);
        AbstractSpan<T> from = use(call, "source", source);
        to.checkSameType(call, health, from);
        to.checkRange(call, "dest", health, 0, count);
        from.checkRange(call, "source", health, 0, count);
        device.world.checkMember(call, "the PE", peer);
        if (peer == health.myPe()) {
            Operands.checkApartOnDevice(call, health, to, count, from, count);
        }
        device.guard.checkAccess(call, peer);
        awaitRoom(this);
        return count << to.shift;
    }

    @Override
    public <T> void copy(Span<T> dest, Span<T> source, long count) {
        long bytes = prepare("copy", dest, source, count, health.myPe());
        queue.copy(dest.deviceAddress(), source.deviceAddress(), bytes);
    }

    @Override
    public <T> void put(Symmetric<T> dest, Span<T> source, long count, int peer) {
        long bytes = prepare("put", dest, source, count, peer);
        SymmetricArray<T> to = (SymmetricArray<T>) dest;
        GpuKernels.Bridge bridge = bridgeTo(peer);
        if (bridge == null) {
            queue.put(to.region, to.offset, source.deviceAddress(), bytes, peer);
        } else {
            bridge.move(queue, true, to.region, to.offset, bytes, source.deviceAddress(), bytes, bytes, 1, peer);
        }
    }

    @Override
    public <T> void get(Span<T> dest, Symmetric<T> source, long count, int peer) {
        long bytes = prepare("get", dest, source, count, peer);
        SymmetricArray<T> from = (SymmetricArray<T>) source;
        GpuKernels.Bridge bridge = bridgeTo(peer);
        if (bridge == null) {
            queue.get(dest.deviceAddress(), from.region, from.offset, bytes, peer);
        } else {
            bridge.move(queue, false, from.region, from.offset, bytes, dest.deviceAddress(), bytes, bytes, 1, peer);
        }
    }

    /** Null if the stream reaches that PE's memory by itself. */
    private GpuKernels.@Nullable Bridge bridgeTo(int peer) {
        return device.world.islandOf(peer) == device.world.islandOf(health.myPe()) ? null : device.bridge;
    }

    private LongArray word(String call, SymmetricLongs signals, long index) {
        LongArray words = (LongArray) open(call).use(call, "the signal", signals);
        words.checkElement(call, health, index);
        return words;
    }

    @Override
    public <T> void putSignal(
            Symmetric<T> dest,
            Span<T> source,
            long count,
            SymmetricLongs signals,
            long index,
            long value,
            SignalOp op,
            int peer) {
        LongArray words = word("putSignal", signals, index);
        long bytes = prepare("putSignal", dest, source, count, peer);
        SymmetricArray<T> to = (SymmetricArray<T>) dest;
        long signal = words.at(index);
        Operands.checkSignalApart(health, to, count, words, signal);
        putAndSignal(to, source.deviceAddress(), bytes, words, signal, value, op, peer);
    }

    private void putAndSignal(
            SymmetricArray<?> to,
            long source,
            long bytes,
            LongArray words,
            long signal,
            long value,
            SignalOp op,
            int peer) {
        // Where there is a transfer, kernels make all their atomics through it, and a link may have none of its own.
        GpuKernels.Bridge bridge = requireNonNull(op, "op") == SignalOp.ADD ? device.bridge : bridgeTo(peer);
        if (bridge == null) {
            queue.putSignal(to.region, to.offset, source, bytes, words.region, signal, value, op, peer);
            return;
        }
        long direct = bridgeTo(peer) == null ? bytes : 0;
        if (direct != 0) {
            queue.put(to.region, to.offset, source, direct, peer);
        }
        bridge.putSignal(queue, to.region, to.offset, source, bytes - direct, words.region, signal, value, op, peer);
    }

    @Override
    public void signal(SymmetricLongs signals, long index, long value, SignalOp op, int peer) {
        LongArray words = word("signal", signals, index);
        prepare("signal", words, words, 0, peer);
        putAndSignal(words, 0, 0, words, words.at(index), value, op, peer);
    }

    @Override
    public void signalWaitUntil(SymmetricLongs signals, long index, Cmp cmp, long value) {
        LongArray words = word("signalWaitUntil", signals, index);
        awaitRoom(this);
        queue.awaitSignal(words.region.address() + words.at(index), requireNonNull(cmp, "cmp"), value);
        if (device.bridge != null) {
            device.bridge.afterWait(queue);
        }
    }

    @Override
    public DeviceGraph capture(Runnable work) {
        requireNonNull(work, "capture: work");
        if (open("capture").queue.isCapturing()) {
            throw new IllegalStateException(Errors.at("capture", health) + "the stream is being captured already");
        }
        RuntimeGraph.Uses uses = new RuntimeGraph.Uses();
        recording = uses;
        try {
            RuntimeGraph graph = new RuntimeGraph(device, queue.capture(work), uses);
            device.adopt(graph);
            return graph;
        } finally {
            recording = null;
        }
    }

    @Override
    public void synchronize() {
        open("synchronize").awaitIdle("synchronize", this);
    }

    @Override
    public void close() {
        if (recording != null) {
            throw new IllegalStateException(Errors.at("close", health) + "the stream is being captured");
        }
        if (!closed) {
            try {
                if (!health.hasReportedFailure()) {
                    synchronize();
                }
            } finally {
                // This thread can learn of a failure before another has aborted the transports. Only an aborted
                // transport drains a stream that it closes, and the stream's work uses memory that is freed next.
                boolean _ = health.finishFailing();
                release();
            }
        }
    }

    synchronized void release() {
        if (!closed) {
            closed = true;
            device.forget(this);
            queue.close();
        }
    }

    @Override
    public long idle(long state, int member) {
        return device.backoff.idle(state, member, this);
    }

    @Override
    public String describe() {
        return "a stream";
    }

    @Override
    public WaitKind kind() {
        return WaitKind.OWN_STREAM;
    }

    @Override
    public List<Long> teamIds() {
        return streamTeams.keySet().stream()
                .filter(team -> !team.isDestroyed())
                .map(team -> team.id)
                .toList();
    }
}
