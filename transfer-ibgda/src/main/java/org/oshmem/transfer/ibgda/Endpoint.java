package org.oshmem.transfer.ibgda;

import java.nio.ByteBuffer;

/**
 * What a peer must know of a port.
 *
 * @param needsGrh whether its packets must have a global route header
 * @param reads how many reads and atomics a connection may have in flight
 */
record Endpoint(Protocol protocol, Gid gid, int lid, boolean needsGrh, int mtu, int reads) {
    static final int BYTES = Gid.BYTES + 5 * Integer.BYTES;

    /** Only ports with the same one can be connected. */
    enum Protocol {
        INFINIBAND("InfiniBand"),
        ROCE_V2_IPV4("RoCE v2 over IPv4"),
        ROCE_V2_IPV6("RoCE v2 over IPv6"),
        ROCE_V1("RoCE v1");

        private final String text;

        Protocol(String text) {
            this.text = text;
        }

        @Override
        public String toString() {
            return text;
        }
    }

    @SuppressWarnings("EnumOrdinal") // all PEs run one version
    void writeTo(ByteBuffer bytes) {
        bytes.putInt(protocol.ordinal());
        gid.writeTo(bytes);
        bytes.putInt(lid).putInt(needsGrh ? 1 : 0).putInt(mtu).putInt(reads);
    }

    @SuppressWarnings("EnumOrdinal")
    static Endpoint read(ByteBuffer bytes) {
        return new Endpoint(
                Protocol.values()[bytes.getInt()],
                Gid.read(bytes),
                bytes.getInt(),
                bytes.getInt() != 0,
                bytes.getInt(),
                bytes.getInt());
    }
}
