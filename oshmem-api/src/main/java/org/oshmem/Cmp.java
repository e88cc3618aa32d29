package org.oshmem;

/**
 * The condition of a wait or test. The element is on the left, so {@code GE} means {@code element >= value}. Orderings
 * are signed unless the name says otherwise; {@link Waits#signalWaitUntil} alone treats them all as unsigned.
 */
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
