package org.oshmem;

/** A comparison, read as {@code variable CMP value}. The plain orderings are signed. */
public enum Cmp {
    EQ,
    NE,
    GT,
    GE,
    LT,
    LE,
    GT_UNSIGNED,
    GE_UNSIGNED,
    LT_UNSIGNED,
    LE_UNSIGNED
}
