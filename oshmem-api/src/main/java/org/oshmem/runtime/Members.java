package org.oshmem.runtime;

/** The PEs of a team, in the team's order, and this PE's place among them. */
final class Members {
    private final int size;
    private final int myPe;

    private Members(int size, int myPe) {
        this.size = size;
        this.myPe = myPe;
    }

    static Members world(int size, int myPe) {
        return new Members(size, myPe);
    }

    int size() {
        return size;
    }

    int myPe() {
        return myPe;
    }

    int worldPe(int member) {
        return member;
    }
}
