package org.oshmem.mca;

/** Who a parameter is for and how detailed it is: Open MPI's levels 1 to 9. */
public enum Level {
    USER_BASIC(1),
    USER_DETAIL(2),
    USER_ALL(3),
    TUNER_BASIC(4),
    TUNER_DETAIL(5),
    TUNER_ALL(6),
    DEVELOPER_BASIC(7),
    DEVELOPER_DETAIL(8),
    DEVELOPER_ALL(9);

    private final int number;

    Level(int number) {
        this.number = number;
    }

    /** The number that {@code oshmem info --level} takes. */
    public int number() {
        return number;
    }
}
