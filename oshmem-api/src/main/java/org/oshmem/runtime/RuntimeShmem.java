package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;
import static org.oshmem.runtime.access.ElementWaits.Quantifier.ALL;
import static org.oshmem.runtime.access.ElementWaits.Quantifier.ANY;
import static org.oshmem.runtime.access.ElementWaits.Quantifier.SOME;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.oshmem.ActiveSet;
import org.oshmem.Cmp;
import org.oshmem.ElementType;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.SymmetricShorts;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.runtime.access.ContextCore;
import org.oshmem.runtime.access.ElementWaits;
import org.oshmem.runtime.access.Locks;
import org.oshmem.runtime.access.RuntimeContext;
import org.oshmem.runtime.collective.Collectives;
import org.oshmem.runtime.device.DeviceOpener;
import org.oshmem.runtime.memory.Heap;
import org.oshmem.runtime.memory.IntArray;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.memory.ShortArray;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.team.ActiveSets;
import org.oshmem.runtime.team.RuntimeTeam;

/** A PE as the program sees it. It is the PE's default context, and hands every other call to the part that does it. */
final class RuntimeShmem extends RuntimeContext implements Shmem {
    final Lifecycle lifecycle;

    private final RuntimeTeam world;
    private final Collectives worldCollectives;
    private final Team shared;
    private final ActiveSets activeSets;
    private final Heap hostHeap;
    private final ElementWaits waits;
    private final Locks locks;
    private final DeviceOpener devices;
    private final Thread opener = Thread.currentThread();

    RuntimeShmem(
            ContextCore core,
            RuntimeTeam world,
            Team shared,
            ActiveSets activeSets,
            Heap hostHeap,
            ElementWaits waits,
            Locks locks,
            DeviceOpener devices,
            Lifecycle lifecycle) {
        super(core);
        this.world = world;
        this.worldCollectives = world.collectives();
        this.shared = shared;
        this.activeSets = activeSets;
        this.hostHeap = hostHeap;
        this.waits = waits;
        this.locks = locks;
        this.devices = devices;
        this.lifecycle = lifecycle;
    }

    // The job and its teams

    @Override
    public int myPe() {
        return core.members.myPe();
    }

    @Override
    public int nPes() {
        return core.members.size();
    }

    @Override
    public Team world() {
        return world;
    }

    @Override
    public Team team() {
        return world;
    }

    @Override
    public Team shared() {
        return shared;
    }

    @Override
    public ActiveSet activeSet(int start, int logStride, int size) {
        return activeSets.get(start, logStride, size);
    }

    @Override
    public void barrierAll() {
        health.check("barrierAll");
        core.quietBeforeBarrier();
        worldCollectives.sync("barrierAll");
    }

    @Override
    public Device device() {
        return devices.device();
    }

    @Override
    public Device device(int ordinal) {
        return devices.device(ordinal);
    }

    @Override
    public void globalExit(int status) {
        lifecycle.globalExit(status);
    }

    @Override
    public void abort(Throwable cause) {
        lifecycle.abort(requireNonNull(cause, "abort: cause"));
    }

    @Override
    public void close() {
        // A lone PE has nobody to wait for. Without the barrier, its other threads may close nested inits at any time.
        lifecycle.close(nPes() == 1 && Thread.currentThread() != opener ? this::quiet : this::barrierAll);
    }

    @Override
    public String toString() {
        return health.toString();
    }

    // Memory

    @Override
    public <T> Symmetric<T> malloc(ElementType<T> type, long count) {
        return hostHeap.allocate(type, count);
    }

    @Override
    public <T> Symmetric<T> align(ElementType<T> type, long alignment, long count) {
        return hostHeap.align(type, alignment, count);
    }

    @Override
    @SuppressWarnings("unchecked") // the new array has the old one's element type, and so its class
    public <A extends Symmetric<?>> A realloc(A array, long count) {
        SymmetricArray<?> old = (SymmetricArray<?>) requireNonNull(array, "realloc: array");
        old.checkUsable("realloc", "the array", health);
        return (A) old.heap().reallocate(old, count);
    }

    @Override
    public void free(Symmetric<?> array) {
        SymmetricArray<?> whole = (SymmetricArray<?>) requireNonNull(array, "free: array");
        whole.checkUsable("free", "the array", health);
        whole.heap().free(whole);
    }

    @Override
    public boolean peAccessible(int pe) {
        health.check("peAccessible");
        return pe >= 0 && pe < nPes();
    }

    @Override
    public boolean addrAccessible(Span<?> span, int pe) {
        return peAccessible(pe) && span instanceof SymmetricArray<?> array && array.isLiveOn(health);
    }

    @Override
    public Optional<MemorySegment> ptr(Symmetric<?> array, int pe) {
        return world.ptr(array, pe);
    }

    // Locks

    @Override
    public void setLock(SymmetricLongs words, long index) {
        locks.set((LongArray) words, index);
    }

    @Override
    public boolean testLock(SymmetricLongs words, long index) {
        return locks.test((LongArray) words, index);
    }

    @Override
    public void clearLock(SymmetricLongs words, long index) {
        locks.clear((LongArray) words, index);
    }

    // Waits and tests

    @Override
    public void waitUntil(SymmetricShorts array, long index, Cmp cmp, short value) {
        waits.waitUntil("waitUntil", (ShortArray) array, index, cmp, value);
    }

    @Override
    public boolean test(SymmetricShorts array, long index, Cmp cmp, short value) {
        return waits.test((ShortArray) array, index, cmp, value);
    }

    @Override
    public void waitUntil(SymmetricInts array, long index, Cmp cmp, int value) {
        waits.waitUntil("waitUntil", (IntArray) array, index, cmp, value);
    }

    @Override
    public boolean test(SymmetricInts array, long index, Cmp cmp, int value) {
        return waits.test((IntArray) array, index, cmp, value);
    }

    @Override
    public void waitUntil(SymmetricLongs array, long index, Cmp cmp, long value) {
        waits.waitUntil("waitUntil", (LongArray) array, index, cmp, value);
    }

    @Override
    public boolean test(SymmetricLongs array, long index, Cmp cmp, long value) {
        return waits.test((LongArray) array, index, cmp, value);
    }

    @Override
    public long signalFetch(SymmetricLongs signals, long index) {
        return waits.fetch((LongArray) signals, index);
    }

    @Override
    public long signalWaitUntil(SymmetricLongs signals, long index, Cmp cmp, long value) {
        return waits.waitUntil("signalWaitUntil", (LongArray) signals, index, ElementWaits.unsigned(cmp), value);
    }

    @Override
    public void waitUntilAll(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value) {
        waits.many("waitUntilAll", ALL, true, (IntArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public void waitUntilAll(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value) {
        waits.many("waitUntilAll", ALL, true, (LongArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public void waitUntilAllVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        waits.many("waitUntilAllVector", ALL, true, (IntArray) array, null, excluded, cmp, 0, requireNonNull(values));
    }

    @Override
    public void waitUntilAllVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        waits.many("waitUntilAllVector", ALL, true, (LongArray) array, null, excluded, cmp, 0, requireNonNull(values));
    }

    @Override
    public long waitUntilAny(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value) {
        return waits.many("waitUntilAny", ANY, true, (IntArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public long waitUntilAny(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value) {
        return waits.many("waitUntilAny", ANY, true, (LongArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public long waitUntilAnyVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        return waits.many(
                "waitUntilAnyVector", ANY, true, (IntArray) array, null, excluded, cmp, 0, requireNonNull(values));
    }

    @Override
    public long waitUntilAnyVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        return waits.many(
                "waitUntilAnyVector", ANY, true, (LongArray) array, null, excluded, cmp, 0, requireNonNull(values));
    }

    @Override
    public int waitUntilSome(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int value) {
        return (int) waits.many(
                "waitUntilSome", SOME, true, (IntArray) array, requireNonNull(indices), excluded, cmp, value, null);
    }

    @Override
    public int waitUntilSome(SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long value) {
        return (int) waits.many(
                "waitUntilSome", SOME, true, (LongArray) array, requireNonNull(indices), excluded, cmp, value, null);
    }

    @Override
    public int waitUntilSomeVector(
            SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        return (int) waits.many(
                "waitUntilSomeVector",
                SOME,
                true,
                (IntArray) array,
                requireNonNull(indices),
                excluded,
                cmp,
                0,
                requireNonNull(values));
    }

    @Override
    public int waitUntilSomeVector(
            SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        return (int) waits.many(
                "waitUntilSomeVector",
                SOME,
                true,
                (LongArray) array,
                requireNonNull(indices),
                excluded,
                cmp,
                0,
                requireNonNull(values));
    }

    @Override
    public boolean testAll(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value) {
        return waits.many("testAll", ALL, false, (IntArray) array, null, excluded, cmp, value, null) != 0;
    }

    @Override
    public boolean testAll(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value) {
        return waits.many("testAll", ALL, false, (LongArray) array, null, excluded, cmp, value, null) != 0;
    }

    @Override
    public boolean testAllVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        return waits.many("testAllVector", ALL, false, (IntArray) array, null, excluded, cmp, 0, requireNonNull(values))
                != 0;
    }

    @Override
    public boolean testAllVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        return waits.many(
                        "testAllVector", ALL, false, (LongArray) array, null, excluded, cmp, 0, requireNonNull(values))
                != 0;
    }

    @Override
    public long testAny(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value) {
        return waits.many("testAny", ANY, false, (IntArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public long testAny(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value) {
        return waits.many("testAny", ANY, false, (LongArray) array, null, excluded, cmp, value, null);
    }

    @Override
    public long testAnyVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        return waits.many(
                "testAnyVector", ANY, false, (IntArray) array, null, excluded, cmp, 0, requireNonNull(values));
    }

    @Override
    public long testAnyVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        return waits.many(
                "testAnyVector", ANY, false, (LongArray) array, null, excluded, cmp, 0, requireNonNull(values));
    }

    @Override
    public int testSome(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int value) {
        return (int) waits.many(
                "testSome", SOME, false, (IntArray) array, requireNonNull(indices), excluded, cmp, value, null);
    }

    @Override
    public int testSome(SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long value) {
        return (int) waits.many(
                "testSome", SOME, false, (LongArray) array, requireNonNull(indices), excluded, cmp, value, null);
    }

    @Override
    public int testSomeVector(
            SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int[] values) {
        return (int) waits.many(
                "testSomeVector",
                SOME,
                false,
                (IntArray) array,
                requireNonNull(indices),
                excluded,
                cmp,
                0,
                requireNonNull(values));
    }

    @Override
    public int testSomeVector(
            SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long[] values) {
        return (int) waits.many(
                "testSomeVector",
                SOME,
                false,
                (LongArray) array,
                requireNonNull(indices),
                excluded,
                cmp,
                0,
                requireNonNull(values));
    }
}
