package org.oshmem.runtime.relay;

/** What one relay tells another about a channel. The meaning of the values depends on the kind. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Frame(Kind kind, long channel, long first, long second, long third, byte[] data) {
    static final int MAX_DATA_BYTES = 1024;
    private static final byte[] NO_DATA = {};

    enum Kind {
        /** A small message: its shape, its signature, and its data. */
        EAGER,
        /** The header of a large message: its shape, its signature, and where it starts in the source of an all-to-all. */
        OFFER,
        /** Asks for the next chunk of the oldest offer: the inbox to put it in, and the flag to set. */
        GRANT,
        /** The receiver has copied the oldest offer straight from the sender's memory. */
        TAKEN,
        /** How many messages the receiver has matched in all. */
        MATCHED
    }

    Frame(Kind kind, long channel, long first, long second, long third) {
        this(kind, channel, first, second, third, NO_DATA);
    }
}
