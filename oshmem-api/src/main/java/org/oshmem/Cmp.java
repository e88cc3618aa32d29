package org.oshmem;

/** A comparison, read as {@code variable CMP value}. The plain orderings are signed. */
public enum Cmp {
    /** Equal. */
    EQ,
    /** Not equal. */
    NE,
    /** Greater. */
    GT,
    /** Greater or equal. */
    GE,
    /** Less. */
    LT,
    /** Less or equal. */
    LE,
    /** Greater, as unsigned. */
    GT_UNSIGNED,
    /** Greater or equal, as unsigned. */
    GE_UNSIGNED,
    /** Less, as unsigned. */
    LT_UNSIGNED,
    /** Less or equal, as unsigned. */
    LE_UNSIGNED
}
