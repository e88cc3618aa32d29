package org.oshmem.runtime.util;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The PEs of a team, in the team's order, and this PE's number among them. A <em>member number</em> counts from 0
 * within the team; a <em>world PE</em> is the same PE's number in the whole job.
 */
public final class Members {
    /** The world PE of each member. It is null for the world team, where the two numbers are the same. */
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

    /** Returns the team that consists of these members, in this order; or null if this PE is not among them. */
    public @Nullable Members select(int[] chosen) {
        int[] pes = new int[chosen.length];
        int myNewNumber = -1;
        for (int i = 0; i < chosen.length; i++) {
            pes[i] = worldPe(chosen[i]);
            myNewNumber = chosen[i] == myPe ? i : myNewNumber;
        }
        return myNewNumber < 0 ? null : new Members(pes, pes.length, myNewNumber);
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

    /** Returns the member number of a world PE, or -1 if it is not in the team. */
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
