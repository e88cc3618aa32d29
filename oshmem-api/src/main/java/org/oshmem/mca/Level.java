package org.oshmem.mca;

/**
 * Who a parameter is meant for, and how rarely they need it. These are Open MPI's levels 1 to 9, by which
 * {@code oshmem info --level} filters its list.
 */
public enum Level {
    /** The main settings, for application users. */
    USER_BASIC(1),
    /** Further settings, for application users. */
    USER_DETAIL(2),
    /** Rare settings, for application users. */
    USER_ALL(3),
    /** The main settings, for people who tune. */
    TUNER_BASIC(4),
    /** Further settings, for people who tune. */
    TUNER_DETAIL(5),
    /** Rare settings, for people who tune. */
    TUNER_ALL(6),
    /** The main settings, for a component's developers. */
    DEVELOPER_BASIC(7),
    /** Further settings, for a component's developers. */
    DEVELOPER_DETAIL(8),
    /** Rare settings, for a component's developers. */
    DEVELOPER_ALL(9);

    private final int number;

    Level(int number) {
        this.number = number;
    }

    /** Returns the level's number, from 1 to 9, as {@code oshmem info --level} takes it. */
    public int number() {
        return number;
    }
}
