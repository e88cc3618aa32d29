package org.oshmem.runtime.memory;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.oshmem.runtime.util.ByteSizes;

/**
 * The free ranges of an address space. It chooses the smallest range that fits, and of those the lowest. The choice
 * depends on nothing but the calls, so all PEs get the same addresses.
 */
final class FreeList {
    static final long NO_ROOM = -1;

    private record Range(long start, long size) implements Comparable<Range> {
        @Override
        public int compareTo(Range other) {
            return size != other.size ? Long.compare(size, other.size) : Long.compare(start, other.start);
        }

        long end() {
            return start + size;
        }
    }

    /**
     * How many ranges to try that fit only if their start is suitably aligned. After that, the search skips to a range
     * that is large enough for any start.
     */
    private static final int MAX_UNALIGNED_TRIES = 16;

    private final TreeMap<Long, Range> byStart = new TreeMap<>();
    private final TreeSet<Range> bySize = new TreeSet<>();

    /** Takes {@code size} bytes at a multiple of {@code alignment}, and returns where; or {@link #NO_ROOM}. */
    long take(long size, long alignment) {
        Range range = bySize.ceiling(new Range(0, size));
        for (int tries = 1;
                range != null && ByteSizes.roundUp(range.start(), alignment) + size > range.end();
                tries++) {
            range = tries < MAX_UNALIGNED_TRIES ? bySize.higher(range) : bySize.ceiling(new Range(0, size + alignment));
        }
        if (range == null) {
            return NO_ROOM;
        }
        long start = ByteSizes.roundUp(range.start(), alignment);
        remove(range);
        insert(range.start(), start - range.start());
        insert(start + size, range.end() - start - size);
        return start;
    }

    /** Adds a range, joining it to its neighbours. */
    void give(long start, long size) {
        if (size == 0) {
            return;
        }
        long from = start;
        long to = start + size;
        Map.Entry<Long, Range> before = byStart.lowerEntry(start);
        if (before != null && before.getValue().end() == start) {
            from = before.getKey();
            remove(before.getValue());
        }
        Range after = byStart.get(to);
        if (after != null) {
            to = after.end();
            remove(after);
        }
        insert(from, to - from);
    }

    /** Removes the free range that begins at {@code start}. */
    void withdraw(long start) {
        remove(requireNonNull(byStart.get(start)));
    }

    private void insert(long start, long size) {
        if (size > 0) {
            Range range = new Range(start, size);
            byStart.put(start, range);
            bySize.add(range);
        }
    }

    private void remove(Range range) {
        byStart.remove(range.start());
        bySize.remove(range);
    }
}
