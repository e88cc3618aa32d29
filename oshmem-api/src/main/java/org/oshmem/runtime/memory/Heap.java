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
 * The symmetric heap of one memory space. It grows by adding regions, and gives back those that become empty. Every PE
 * makes the same calls, so every PE computes the same layout by itself. The PEs vote only on what depends on the
 * machine, such as whether there is enough memory.
 */
public final class Heap {

    /** The least size and alignment of a block, so that two arrays never share a cache line. */
    private static final long CACHE_LINE = 64;

    private static final long MIN_GROWTH = 2L << 20;

    /** The least growth of all PEs together, if they are threads. Hundreds of those must each start smaller. */
    private static final long MAX_FIRST_GROWTH_OF_THREADS = 128L << 20;
    /** The most that the heap adds beyond what a call needs, and the most that it keeps in empty regions. */
    private static final long MAX_SPARE = 128L << 20;

    /**
     * Every region starts on a multiple of this, both in memory and in heap addresses. A block with a stricter alignment
     * gets a region to itself, which costs mappings but less memory than the gaps between such blocks would.
     */
    private static final long REGION_ALIGNMENT = 64 << 10;

    /** A transport may give huge pages to a region of host memory that is aligned to this. */
    private static final long HUGE_PAGE = 2L << 20;

    private static final long MAX_ALIGNMENT = 1L << 30;
    private static final long MAX_ARRAY_BYTES = 1L << 46;

    final Health health;
    final SpaceAccess access;

    /**
     * If there are monitors, a table of nulls that arrays use in place of their region's mappings. Every operation then
     * takes the slow path, where it is reported. Without monitors it is null.
     */
    final @Nullable MemorySegment @Nullable [] hiddenMappings;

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

    /** Makes an empty heap. {@code map} must be empty too; the heap keeps it up to date. */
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
        this.hiddenMappings =
                isMonitored ? new MemorySegment[owner.control().members().size()] : null;
        this.cap = registry.base().get(BaseParams.SYMMETRIC_SIZE);
        Parameter parameter = registry.baseParameter(BaseParams.SYMMETRIC_SIZE);
        this.capSource = parameter.name() + ", set in " + parameter.source();
    }

    /** Marks every array as freed, when the PE closes. The transports free the memory itself. */
    public void close() {
        live.forEach(Allocation::markFreed);
    }

    public <T> SymmetricArray<T> allocate(ElementType<T> type, long count) {
        String call = (transports.space() == MemorySpace.HOST ? "" : "device ") + "malloc("
                + requireNonNull(type, "malloc: type") + ", " + count + ")";
        return allocate(call, type, count, CACHE_LINE, null);
    }

    public <T> SymmetricArray<T> align(ElementType<T> type, long alignment, long count) {
        String call = "align(" + requireNonNull(type, "align: type") + ", " + alignment + ", " + count + ")";
        if (Long.bitCount(alignment) != 1 || alignment < 0 || alignment > MAX_ALIGNMENT) {
            throw new IllegalArgumentException(Errors.at(call, health) + "the alignment must be a power of two, up to "
                    + ByteSizes.format(MAX_ALIGNMENT));
        }
        return allocate(call, type, count, Math.max(CACHE_LINE, alignment), null);
    }

    public <T> SymmetricArray<T> reallocate(SymmetricArray<T> old, long count) {
        checkWhole("realloc", old);
        long alignment = old.allocation.alignment;
        // Empty arrays all have one name, so only the alignment shows if the PEs have passed different ones.
        String call =
                "realloc(" + old + (alignment > CACHE_LINE ? " aligned to " + alignment : "") + ", " + count + ")";
        if (count == 0) {
            free(call, old);
            return empty(old.type, alignment);
        }
        return allocate(call, old.type, count, alignment, old);
    }

    private <T> SymmetricArray<T> allocate(
            String call, ElementType<T> type, long count, long alignment, @Nullable SymmetricArray<T> old) {
        health.check(call);
        if (count < 0) {
            throw new IllegalArgumentException(
                    Errors.at(call, health) + "count is " + count + "; it cannot be negative");
        }
        if (count == 0) {
            return empty(type, alignment);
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
            // No peer may write to the block before this PE has zeroed it.
            owner.control().barrier();
            return array;
        });
    }

    /**
     * Makes an array of length 0. In OpenSHMEM that does nothing, not even a barrier, so this changes nothing that must
     * be equal on all PEs.
     */
    private <T> SymmetricArray<T> empty(ElementType<T> type, long alignment) {
        Allocation allocation = new Allocation(this, transports.firstRegion(), 0, 0, 0, alignment, 0, health);
        live.add(allocation);
        return SymmetricArray.of(type, allocation, 0);
    }

    private static long blockSize(long bytes) {
        return ByteSizes.roundUp(bytes, CACHE_LINE);
    }

    /**
     * Finds room for a block, growing the heap if need be, and zeroes it.
     *
     * @param replacedBytes the size of the block that a realloc is about to free, which does not count against the
     *     cap
     */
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
        long alignment = Math.max(wantedAlignment, size >= ByteSizes.PAGE ? ByteSizes.PAGE : CACHE_LINE);
        long address = alignment > REGION_ALIGNMENT ? FreeList.NO_ROOM : free.take(size, alignment);
        if (address == FreeList.NO_ROOM) {
            HeapMap.Chunk added = grow(call, size, Math.max(alignment, REGION_ALIGNMENT));
            address = added.base;
            free.give(address + size, added.region.size() - size);
        }
        HeapMap.Chunk chunk = map.chunkAt(address);
        long offset = address - chunk.base;
        access.fill(chunk.region, offset, 1, 0, Math.clamp(chunk.zeroFrom - offset, 0, size));
        chunk.zeroFrom = Math.max(chunk.zeroFrom, offset + size);
        chunk.blocks++;
        allocatedBytes += bytes;
        Allocation allocation =
                new Allocation(this, chunk.region, address, offset, bytes, wantedAlignment, ++serial, health);
        live.add(allocation);
        return allocation;
    }

    private OutOfSymmetricMemoryException refuse(String call, String reason) {
        // If a peer asked for another size, this barrier reports that the calls differ, which is the real mistake.
        owner.control().barrier();
        return new OutOfSymmetricMemoryException(Errors.at(call, health) + reason);
    }

    /**
     * Adds a region. It tries to double the heap, within limits. It adds only what is needed if memory is short, or if
     * the reason is the alignment and not that the heap is full.
     */
    private HeapMap.Chunk grow(String call, long size, long alignment) {
        // Keep the empty regions while any GPU is busy. Freeing GPU memory waits for all kernels, and one of them may
        // be waiting for a call that the program makes only after this one.
        if (!owner.control().anyOf(access.isBusy())) {
            releaseEmptyChunks();
        }
        long heapBytes = 0;
        for (HeapMap.Chunk chunk : chunks.values()) {
            heapBytes += chunk.region.size();
        }
        long needed = ByteSizes.roundUp(size, ByteSizes.PAGE);
        long preferred =
                alignment > REGION_ALIGNMENT ? needed : Math.max(needed, Math.clamp(heapBytes, minGrowth(), MAX_SPARE));
        // A job that has only a few small arrays would touch little of a huge page, and is spared its cost.
        boolean suitsHugePages =
                transports.space() == MemorySpace.HOST && (size >= HUGE_PAGE / 2 || preferred > MIN_GROWTH);
        long regionAlignment = suitsHugePages ? Math.max(alignment, HUGE_PAGE) : alignment;
        String problem = addChunk(preferred, regionAlignment);
        if (problem != null && preferred > needed) {
            problem = addChunk(needed, regionAlignment);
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

    private long minGrowth() {
        long share = MAX_FIRST_GROWTH_OF_THREADS / owner.control().members().size();
        return transports.space() == MemorySpace.HOST
                        && transports.firstRegion().isInOneJvm()
                ? Math.clamp(Long.highestOneBit(share), REGION_ALIGNMENT, MIN_GROWTH)
                : MIN_GROWTH;
    }

    /** Returns null, or the reason why some PE could not add the region. */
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
            long base = last == null
                    ? 0
                    : ByteSizes.roundUp(last.getKey() + last.getValue().region.size() + 1, REGION_ALIGNMENT);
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
        free("free(" + array + ")", array);
    }

    private void free(String call, SymmetricArray<?> array) {
        if (array.length == 0) {
            release(array.allocation);
            return;
        }
        owner.collectively(call, () -> {
            owner.awaitLastUse();
            release(array.allocation);
            return true;
        });
    }

    private void release(Allocation allocation) {
        allocation.markFreed();
        live.remove(allocation);
        if (allocation.bytes == 0) {
            return;
        }
        if (transports.space() != MemorySpace.HOST || !transports.isMapped()) {
            // Another thread may have started an operation just before the block was marked. Unlike a store, that may
            // land much later, when the block has been handed out again.
            owner.awaitLastUse();
        }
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
