package org.oshmem;

/** The two teams that {@link Team#split2d} has put this PE in. Each is closed on its own. */
public interface TeamGrid {
    /** Returns this PE's row: the members that have the same y coordinate, numbered by their x coordinate. */
    Team x();

    /** Returns this PE's column: the members that have the same x coordinate, numbered by their y coordinate. */
    Team y();
}
