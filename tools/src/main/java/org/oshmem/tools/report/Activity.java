package org.oshmem.tools.report;

/** The few kinds of call that the charts tell apart by colour. */
enum Activity {
    ALLTOALL("all-to-all"),
    BARRIER("barrier"),
    COLLECTIVE("other collectives"),
    ONE_SIDED("put, get, atomic, quiet"),
    MESSAGE("send, recv"),
    WAIT("wait, lock"),
    OTHER("other");

    final String label;

    Activity(String label) {
        this.label = label;
    }

    static Activity of(String call, boolean isCollective) {
        return switch (call) {
            case "alltoall", "alltoalls", "alltoallv" -> ALLTOALL;
            case "barrier" -> BARRIER;
            case "put", "get", "atomic", "quiet" -> ONE_SIDED;
            case "send", "recv" -> MESSAGE;
            case "wait", "lock" -> WAIT;
            default -> isCollective ? COLLECTIVE : OTHER;
        };
    }

    /** Its index in {@link #values}, which also selects its colour in the style sheet. */
    @SuppressWarnings("EnumOrdinal") // never stored
    int index() {
        return ordinal();
    }

    String cssClass() {
        return "a" + index();
    }
}
