package org.oshmem.testkit;

/**
 * One job of a test. Its text is what {@link Search#REPLAY} takes.
 *
 * @param subject the test's name
 * @param route how the PEs reach each other
 * @param part the one collective to call, or {@link #ALL}
 * @param bytes the largest size to try
 */
record Trial(String subject, String route, int pes, String part, long bytes, long seed) {
    static final String ALL = "all";

    static Trial parse(String text) {
        String[] fields = text.split(",", -1);
        if (!text.matches("[^,]+,[^,]+,[1-9][0-9]{0,3},[^,]+,[0-9]{1,18},-?[0-9]{1,19}")) {
            throw new IllegalArgumentException(Search.REPLAY + " is \"" + text
                    + "\"; it must be TEST,ROUTE,PES,PART,BYTES,SEED, as a failure prints it");
        }
        return new Trial(
                fields[0],
                fields[1],
                Integer.parseInt(fields[2]),
                fields[3],
                Long.parseLong(fields[4]),
                Long.parseLong(fields[5]));
    }

    Trial withPes(int fewer) {
        return new Trial(subject, route, fewer, part, bytes, seed);
    }

    Trial narrowedTo(String onePart, long fewerBytes) {
        return new Trial(subject, route, pes, onePart, fewerBytes, seed);
    }

    @Override
    public String toString() {
        return subject + "," + route + "," + pes + "," + part + "," + bytes + "," + seed;
    }
}
