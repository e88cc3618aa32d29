package org.oshmem.tools.report;

/**
 * The program's line that made a call. Both parts are the user's text.
 *
 * @param place such as {@code Rod.java:42}
 * @param method with its class, such as {@code org.example.Rod.step}; or empty
 */
record CallSite(String place, String method) {
    static final CallSite NOT_RECORDED = new CallSite("(not recorded)", "");
    static final CallSite OTHERS = new CallSite("(all others)", "");
    private static final CallSite LIBRARY = new CallSite("(the library)", "");

    /** Reads a {@code call_site} record. A class that was compiled without debug information has no file or line. */
    static CallSite of(Fields args) {
        String type = Units.clip(args.text("class"));
        if (type.isEmpty()) {
            return LIBRARY;
        }
        String file = Units.clip(args.text("file"));
        long line = args.whole("line", 0, Integer.MAX_VALUE);
        return new CallSite(
                (file.isEmpty() ? type : file) + (line > 0 ? ":" + line : ""),
                type + "." + Units.clip(args.text("method")));
    }
}
