package org.oshmem.runtime.util;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The PEs of a team, in the team's order, and this PE's place among them. */
public final class Members {
    /** Null for the world. */
    private final int @Nullable [] worldPes;

    private final int size;
    private final int myPe;

    private Members(int @Nullable [] worldPes, int size, int myPe) {
        this.worldPes = worldPes;
        this.size = size;
        this.myPe = myPe;
    }

    public static Members world(int size, int myPe) {
        return new Members(null, size, myPe);
    }

    /** The members with these numbers, in that order; null if this PE is not among them. */
    public @Nullable Members select(int[] chosen) {
        int[] pes = new int[chosen.length];
        int place = -1;
        for (int i = 0; i < chosen.length; i++) {
            pes[i] = worldPe(chosen[i]);
            place = chosen[i] == myPe ? i : place;
        }
        return place < 0 ? null : new Members(pes, pes.length, place);
    }

    /** The numbers of all members. */
    public int[] all() {
        return strided(0, 1, size);
    }

    public static int[] strided(int start, int stride, int size) {
        int[] chosen = new int[size];
        for (int i = 0; i < size; i++) {
            chosen[i] = start + i * stride;
        }
        return chosen;
    }

    public boolean isWorld() {
        return worldPes == null;
    }

    public int size() {
        return size;
    }

    public int myPe() {
        return myPe;
    }

    public int worldPe(int member) {
        return worldPes == null ? member : worldPes[member];
    }

    public int[] worldPes() {
        return IntStream.range(0, size).map(this::worldPe).toArray();
    }

    /** -1 if that PE is no member. */
    public int memberOf(int worldPe) {
        if (worldPes == null) {
            return worldPe;
        }
        for (int member = 0; member < size; member++) {
            if (worldPes[member] == worldPe) {
                return member;
            }
        }
        return -1;
    }
}
