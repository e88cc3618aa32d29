package org.oshmem;

/** This PE's two teams from {@link Team#split2d}. */
public interface TeamGrid {
    /** Its row: the PEs with the same y, numbered by x. */
    Team x();

    /** Its column: the PEs with the same x, numbered by y. */
    Team y();
}
