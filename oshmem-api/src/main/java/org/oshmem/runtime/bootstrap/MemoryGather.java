package org.oshmem.runtime.bootstrap;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/** An all-gather through symmetric memory: each member writes its own bytes, and after a barrier reads the others'. */
public abstract class MemoryGather implements SetupGather {
    private static final int MAX_BYTES = 4096;

    /** The bytes of symmetric memory that it needs on each member, for the length and the data. */
    public static final long BYTES = MAX_BYTES + Segments.FLAG_SPACING;

    protected final Members members;
    protected final Region region;
    protected final Spml spml;
    private final long offset;
    private long key;

    /**
     * Uses {@link #BYTES} bytes of the region, from {@code offset} on.
     *
     * @param name distinguishes this gather from others with the same members, so that their
     *     {@linkplain #nextKey keys} differ
     */
    protected MemoryGather(Members members, long name, Region region, long offset, Spml spml) {
        this.key = IntStream.of(members.worldPes()).asLongStream().reduce(Hash.of(name, 1), Hash::of);
        this.members = members;
        this.region = region;
        this.offset = offset;
        this.spml = spml;
    }

    @Override
    public abstract void barrier();

    @Override
    public final Members members() {
        return members;
    }

    @Override
    public final long nextKey() {
        key = Hash.of(key, 1);
        return key;
    }

    @Override
    public final List<byte[]> allGather(byte[] mine) {
        return List.copyOf(gatherFrom(members.all(), mine).values());
    }

    @Override
    public final Map<Integer, byte[]> gatherFrom(int[] wanted, byte[] mine) {
        if (mine.length > MAX_BYTES) {
            throw new IllegalArgumentException(mine.length + " bytes of set-up data; the limit is " + MAX_BYTES);
        }
        region.segment().set(JAVA_LONG, offset, mine.length);
        MemorySegment.copy(mine, 0, region.segment(), JAVA_BYTE, offset + Long.BYTES, mine.length);
        barrier();
        Map<Integer, byte[]> all = new LinkedHashMap<>();
        long[] length = new long[1];
        for (int member : wanted) {
            spml.get(Memory.of(MemorySegment.ofArray(length)), 0, region, offset, Long.BYTES, member);
            byte[] theirs = new byte[(int) length[0]];
            spml.get(Memory.of(MemorySegment.ofArray(theirs)), 0, region, offset + Long.BYTES, theirs.length, member);
            all.put(member, theirs);
        }
        barrier(); // no member may overwrite its bytes before all have read them
        return all;
    }
}
