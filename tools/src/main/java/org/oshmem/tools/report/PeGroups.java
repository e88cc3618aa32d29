package org.oshmem.tools.report;

/** Puts neighbouring PEs together, so that a chart has few enough rows whatever the job's size. */
record PeGroups(int nPes) {
    static final int MAX_GROUPS = 64;

    int size() {
        return Math.ceilDiv(nPes, MAX_GROUPS);
    }

    int count() {
        return Math.ceilDiv(nPes, size());
    }

    int of(int pe) {
        return pe / size();
    }

    int first(int group) {
        return group * size();
    }

    int last(int group) {
        return Math.min(nPes, first(group + 1)) - 1;
    }

    String name(int group) {
        return first(group) == last(group) ? "PE " + first(group) : "PEs " + first(group) + "–" + last(group);
    }
}
