package org.oshmem.transfer.ibgda;

import java.nio.ByteBuffer;

/** A port's global address. It has the form of an IPv6 address, and on RoCE it is the port's IP address. */
record Gid(long high, long low) {
    static final int BYTES = 2 * Long.BYTES;
    static final Gid NONE = new Gid(0, 0);

    static Gid read(ByteBuffer bytes) {
        return new Gid(bytes.getLong(), bytes.getLong());
    }

    /** An IPv4 address becomes {@code ::ffff:a.b.c.d}. */
    static Gid of(byte[] ipAddress) {
        ByteBuffer bytes = ByteBuffer.wrap(ipAddress);
        return ipAddress.length == BYTES
                ? read(bytes)
                : new Gid(0, 0xFFFFL << 32 | Integer.toUnsignedLong(bytes.getInt()));
    }

    void writeTo(ByteBuffer bytes) {
        bytes.putLong(high).putLong(low);
    }

    boolean isIpv4() {
        return high == 0 && low >>> 32 == 0xFFFF;
    }

    /** In fe80::/10 or 169.254.0.0/16, which no router passes on. */
    boolean isLinkLocal() {
        return isIpv4() ? (low >>> 16 & 0xFFFF) == 0xA9FE : high >>> 54 == 0xFE80 >>> 6;
    }

    /** The number of leading bits that are equal. */
    int bitsInCommon(Gid other) {
        return high != other.high
                ? Long.numberOfLeadingZeros(high ^ other.high)
                : Long.SIZE + Long.numberOfLeadingZeros(low ^ other.low);
    }

    /** On InfiniBand. The rest of the prefix may differ within a subnet. */
    int subnet() {
        return (int) high & 0xFFFF;
    }
}
