package org.oshmem.runtime.bootstrap;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * An all-gather through symmetric memory: each member writes its own bytes, and after a barrier reads the others'. Long
 * data go in several pieces.
 */
public abstract class MemoryGather implements SetupGather {
    private static final int PIECE_BYTES = 4096;

    /** Up to this many members, reading each one's piece is cheaper than a vote on whether they differ. */
    private static final int MAX_SMALL_GATHER = 64;

    /** The bytes of symmetric memory that it needs on each member, for the length and the data. */
    public static final long BYTES = PIECE_BYTES + Segments.FLAG_SPACING;

    protected final Members members;
    protected final Region region;
    protected final Spml spml;
    private final long offset;
    private final long keySeed;
    private long keys;

    /**
     * Uses {@link #BYTES} bytes of the region, from {@code offset} on.
     *
     * @param name distinguishes this gather from others with the same members, so that their
     *     {@linkplain #nextKey keys} differ
     */
    protected MemoryGather(Members members, long name, Region region, long offset, Spml spml) {
        long seed = Hash.of(name, 0);
        for (int member = 0; member < members.size(); member++) {
            seed = Hash.of(seed, members.worldPe(member));
        }
        this.keySeed = seed;
        this.members = members;
        this.region = region;
        this.offset = offset;
        this.spml = spml;
    }

    @Override
    public abstract boolean anyOf(boolean mine);

    @Override
    public final Members members() {
        return members;
    }

    /** No key is made from the last one: a key may name another gather, whose keys could then be this one's next. */
    @Override
    public final long nextKey() {
        return Hash.of(keySeed, --keys); // negative, unlike the members' numbers in the seed
    }

    @Override
    public final List<byte[]> allGather(byte[] mine) {
        return gatherInOrder(members.all(), mine);
    }

    @Override
    public final List<byte[]> gatherInOrder(int[] wanted, byte[] mine) {
        byte[][] all = new byte[wanted.length][];
        Arrays.fill(all, new byte[0]);
        int sent = 0;
        boolean isFirstPiece = true;
        do {
            int bytes = Math.min(PIECE_BYTES, mine.length - sent);
            region.segment().set(JAVA_LONG, offset, bytes);
            MemorySegment.copy(mine, sent, region.segment(), JAVA_BYTE, offset + Long.BYTES, bytes);
            sent += bytes;
            barrier();
            // PEs that are threads mostly send the same. If each agrees with the next, none has to read them all.
            if (isFirstPiece && members.size() > MAX_SMALL_GATHER && !anyOf(differsFromNext(mine))) {
                return Collections.nCopies(wanted.length, mine.clone());
            }
            appendPieces(wanted, all);
            isFirstPiece = false;
        } while (anyOf(sent < mine.length)); // a barrier too: no member may overwrite its piece before all have read it
        return List.of(all);
    }

    private boolean differsFromNext(byte[] mine) {
        byte[][] theirs = {{}};
        appendPieces(new int[] {(members.myPe() + 1) % members.size()}, theirs);
        return !Arrays.equals(mine, theirs[0]); // as is always so for more than one piece
    }

    private void appendPieces(int[] wanted, byte[][] all) {
        long[] length = new long[1];
        byte[] piece = new byte[PIECE_BYTES];
        Memory lengthMemory = Memory.of(MemorySegment.ofArray(length));
        Memory pieceMemory = Memory.of(MemorySegment.ofArray(piece));
        for (int i = 0; i < wanted.length; i++) {
            spml.get(lengthMemory, 0, region, offset, Long.BYTES, wanted[i]);
            spml.get(pieceMemory, 0, region, offset + Long.BYTES, length[0], wanted[i]);
            int earlier = all[i].length;
            all[i] = Arrays.copyOf(all[i], earlier + (int) length[0]);
            System.arraycopy(piece, 0, all[i], earlier, (int) length[0]);
        }
    }
}
