package org.oshmem.tools.report;

/** Whose arrival a collective's members need, by its definition. An algorithm may wait for more than that. */
enum Dependence {
    ALL_ON_ALL,
    ALL_ON_ROOT,
    ROOT_ON_ALL,

    /** It depends on the members' counts or places, or the call moves no data. */
    UNKNOWN;

    static Dependence of(String collective, long bytes) {
        if (bytes == 0 && !collective.equals("barrier")) {
            return UNKNOWN;
        }
        return switch (collective) {
            case "barrier", "alltoall", "alltoalls", "fcollect", "reduce", "reduce_scatter" -> ALL_ON_ALL;
            case "broadcast", "scatter" -> ALL_ON_ROOT;
            case "gather", "reduce_to" -> ROOT_ON_ALL;
            default -> UNKNOWN;
        };
    }
}
