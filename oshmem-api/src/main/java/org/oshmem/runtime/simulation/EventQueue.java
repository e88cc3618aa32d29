package org.oshmem.runtime.simulation;

import java.util.Arrays;

/**
 * Events in the order of their times, and of their adding where those are equal. It is a heap whose keys lie in plain arrays:
 * with a {@code PriorityQueue}, fetching them took a third of a simulation.
 */
final class EventQueue {
    private static final int CHILDREN = 4;

    private double[] times = new double[64];
    private long[] orders = new long[64];
    private Object[] events = new Object[64];
    private int size;
    private long added;

    long added() {
        return added;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Infinite if it is empty. */
    double firstTime() {
        return size == 0 ? Double.POSITIVE_INFINITY : times[0];
    }

    void add(double time, Object event) {
        if (size == times.length) {
            times = Arrays.copyOf(times, 2 * size);
            orders = Arrays.copyOf(orders, 2 * size);
            events = Arrays.copyOf(events, 2 * size);
        }
        int at = size++;
        for (; at > 0 && times[(at - 1) / CHILDREN] > time; at = (at - 1) / CHILDREN) {
            move((at - 1) / CHILDREN, at);
        }
        times[at] = time;
        orders[at] = added++;
        events[at] = event;
    }

    Object removeFirst() {
        Object first = events[0];
        int last = --size;
        int at = 0;
        for (int least; (least = leastChild(at)) < size && isBefore(least, last); at = least) {
            move(least, at);
        }
        move(last, at);
        return first;
    }

    private int leastChild(int parent) {
        int least = CHILDREN * parent + 1;
        for (int child = least + 1, end = Math.min(size, least + CHILDREN); child < end; child++) {
            least = isBefore(child, least) ? child : least;
        }
        return least;
    }

    private boolean isBefore(int one, int other) {
        return times[one] < times[other] || (times[one] == times[other] && orders[one] < orders[other]);
    }

    private void move(int from, int to) {
        times[to] = times[from];
        orders[to] = orders[from];
        events[to] = events[from];
    }
}
