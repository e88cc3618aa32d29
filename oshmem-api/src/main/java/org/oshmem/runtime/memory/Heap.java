package org.oshmem.runtime.memory;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.runtime.mca.Parameter;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.transport.SpaceTransports;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.ByteSizes;

/**
 * The symmetric heap of one memory space. It grows by regions and gives back those that fall empty. Every PE makes the
 * same calls, so every PE reaches the same layout; only what depends on the machine needs a vote.
 */
public final class Heap {

    /** Two arrays never share a cache line. */
    private static final long LINE = 64;

    private static final long MIN_GROWTH = 2L << 20;
    private static final long MAX_SPARE = 128L << 20;
    private static final long MAX_ALIGNMENT = 1L << 30;
    private static final long MAX_ARRAY_BYTES = 1L << 46;

    final Health health;
    final SpaceAccess access;

    /** While there are monitors, arrays use this table in place of their region's, so that every call is routed and seen. */
    final @Nullable MemorySegment @Nullable [] noMappings;

    private final HeapOwner owner;
    private final SpaceTransports transports;
    private final HeapMap map;
    private final long cap;
    private final String capSource;
    private final FreeList free = new FreeList();
    private final TreeMap<Long, HeapMap.Chunk> chunks = new TreeMap<>();
    private final Set<Allocation> live = ConcurrentHashMap.newKeySet();

    private long allocatedBytes;
    private long serial;

    /** {@code map} must be new; the heap keeps it up to date. */
    public Heap(
            Registry registry,
            Health health,
            HeapOwner owner,
            SpaceTransports transports,
            SpaceAccess access,
            HeapMap map,
            boolean isMonitored) {
        this.health = health;
        this.owner = owner;
        this.transports = transports;
        this.access = access;
        this.map = map;
        this.noMappings =
                isMonitored ? new MemorySegment[owner.control().members().size()] : null;
        this.cap = registry.base().get(BaseParams.SYMMETRIC_SIZE);
        Parameter parameter = registry.baseParameter(BaseParams.SYMMETRIC_SIZE);
        this.capSource = parameter.name() + ", set in " + parameter.source();
    }

    /** The PE has closed. Every array now refuses to be used. */
    public void close() {
        live.forEach(Allocation::markFreed);
    }

    public <T> SymmetricArray<T> allocate(ElementType<T> type, long count) {
        String call = (transports.space() == MemorySpace.HOST ? "" : "device ") + "malloc("
                + requireNonNull(type, "malloc: type") + ", " + count + ")";
        return allocate(call, type, count, LINE, null);
    }

    public <T> SymmetricArray<T> align(ElementType<T> type, long alignment, long count) {
        String call = "align(" + requireNonNull(type, "align: type") + ", " + alignment + ", " + count + ")";
        if (Long.bitCount(alignment) != 1 || alignment < 0 || alignment > MAX_ALIGNMENT) {
            throw new IllegalArgumentException(Errors.at(call, health) + "the alignment must be a power of two, up to "
                    + ByteSizes.format(MAX_ALIGNMENT));
        }
        return allocate(call, type, count, Math.max(LINE, alignment), null);
    }

    public <T> SymmetricArray<T> reallocate(SymmetricArray<T> old, long count) {
        checkWhole("realloc", old);
        return allocate("realloc(" + old + ", " + count + ")", old.type, count, LINE, old);
    }

    private <T> SymmetricArray<T> allocate(
            String call, ElementType<T> type, long count, long alignment, @Nullable SymmetricArray<T> old) {
        health.check(call);
        if (count < 0) {
            throw new IllegalArgumentException(
                    Errors.at(call, health) + "count is " + count + "; it cannot be negative");
        }
        long bytes = count > MAX_ARRAY_BYTES ? Long.MAX_VALUE : count * type.bytes();
        return owner.collectively(call, () -> {
            if (old != null) {
                owner.awaitLastUse();
            }
            owner.quiet();
            SymmetricArray<T> array = SymmetricArray.of(
                    type, place(call, bytes, alignment, old == null ? 0 : old.allocation.bytes), count);
            if (old != null) {
                array.copyFrom(old.slice(0, Math.min(old.length, count)));
                release(old.allocation);
            }
            owner.control().barrier(); // no peer may write the block before it is zeroed
            return array;
        });
    }

    private static long blockSize(long bytes) {
        return ByteSizes.roundUp(Math.max(bytes, 1), LINE);
    }

    private Allocation place(String call, long bytes, long wantedAlignment, long replacedBytes) {
        if (bytes > MAX_ARRAY_BYTES) {
            throw refuse(call, "one array may hold at most " + ByteSizes.format(MAX_ARRAY_BYTES));
        }
        if (bytes > cap - (allocatedBytes - replacedBytes)) {
            throw refuse(
                    call,
                    ByteSizes.format(bytes) + " more, with " + ByteSizes.format(allocatedBytes)
                            + " in use, would pass the cap of " + ByteSizes.format(cap) + " (" + capSource + ")");
        }
        long size = blockSize(bytes);
        long alignment = Math.max(wantedAlignment, size >= ByteSizes.PAGE ? ByteSizes.PAGE : LINE);
        // Regions start on pages, so only the start of one made for the purpose has a stricter alignment.
        long address = alignment > ByteSizes.PAGE ? FreeList.NO_ROOM : free.take(size, alignment);
        if (address == FreeList.NO_ROOM) {
            HeapMap.Chunk added = grow(call, size, Math.max(alignment, ByteSizes.PAGE));
            address = added.base;
            free.give(address + size, added.region.size() - size);
        }
        HeapMap.Chunk chunk = map.chunkAt(address);
        long offset = address - chunk.base;
        access.fill(chunk.region, offset, 1, 0, Math.clamp(chunk.untouched - offset, 0, size));
        chunk.untouched = Math.max(chunk.untouched, offset + size);
        chunk.blocks++;
        allocatedBytes += bytes;
        Allocation allocation = new Allocation(this, chunk.region, address, offset, bytes, ++serial, health);
        live.add(allocation);
        return allocation;
    }

    private OutOfSymmetricMemoryException refuse(String call, String reason) {
        owner.control().barrier(); // a PE that asked for something else is a mismatch, not a shortage
        return new OutOfSymmetricMemoryException(Errors.at(call, health) + reason);
    }

    /** Adds a region: as large as the heap so far, within limits, or just large enough if memory is short. */
    private HeapMap.Chunk grow(String call, long size, long alignment) {
        // Freeing GPU memory waits for every kernel, and one may be waiting for a call that comes after this one.
        if (!owner.control().anyOf(access.isBusy())) {
            releaseEmptyChunks();
        }
        long held = 0;
        for (HeapMap.Chunk chunk : chunks.values()) {
            held += chunk.region.size();
        }
        long needed = ByteSizes.roundUp(size, ByteSizes.PAGE);
        long generous = Math.max(needed, Math.clamp(held, MIN_GROWTH, MAX_SPARE));
        String problem = addChunk(generous, alignment);
        if (problem != null && generous > needed) {
            problem = addChunk(needed, alignment);
        }
        if (problem != null) {
            throw refuse(
                    call,
                    "cannot add " + ByteSizes.format(needed) + " to each PE's " + transports.space() + " heap; "
                            + problem);
        }
        map.publish(chunks.values());
        return chunks.lastEntry().getValue();
    }

    private @Nullable String addChunk(long bytes, long alignment) {
        SetupGather control = owner.control();
        try {
            SymmetricRegion region = requireNonNull(
                    transports.createRegion(control, control.members().all(), bytes, alignment));
            String problem = access.publish(region);
            if (problem != null) {
                transports.destroyRegions(List.of(region), control);
                return problem;
            }
            Map.Entry<Long, HeapMap.Chunk> last = chunks.lastEntry();
            long base =
                    last == null ? 0 : last.getKey() + last.getValue().region.size() + ByteSizes.PAGE;
            chunks.put(base, new HeapMap.Chunk(region, base));
            return null;
        } catch (OutOfSymmetricMemoryException e) {
            return e.getMessage();
        }
    }

    private void checkWhole(String call, SymmetricArray<?> array) {
        Allocation allocation = array.allocation;
        health.check(call);
        if (array.offset != allocation.offset || array.length << array.shift != allocation.bytes) {
            throw new IllegalArgumentException(Errors.at(call, health) + array + " is a slice; pass the whole array");
        }
    }

    public void free(SymmetricArray<?> array) {
        checkWhole("free", array);
        owner.collectively("free(" + array + ")", () -> {
            owner.awaitLastUse();
            release(array.allocation);
            return true;
        });
    }

    private void release(Allocation allocation) {
        allocation.markFreed();
        live.remove(allocation);
        allocatedBytes -= allocation.bytes;
        free.give(allocation.address, blockSize(allocation.bytes));
        if (--map.chunkAt(allocation.address).blocks == 0 && emptyBytes() > MAX_SPARE) {
            releaseEmptyChunks();
        }
    }

    private long emptyBytes() {
        return chunks.values().stream()
                .filter(chunk -> chunk.blocks == 0)
                .mapToLong(chunk -> chunk.region.size())
                .sum();
    }

    private void releaseEmptyChunks() {
        List<HeapMap.Chunk> empty =
                chunks.values().stream().filter(chunk -> chunk.blocks == 0).toList();
        for (HeapMap.Chunk chunk : empty) {
            chunks.remove(chunk.base);
            free.withdraw(chunk.base);
        }
        map.publish(chunks.values());
        if (!empty.isEmpty()) {
            transports.destroyRegions(empty.stream().map(chunk -> chunk.region).toList(), owner.control());
        }
    }
}
