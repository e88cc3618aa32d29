package org.oshmem.transfer.ibgda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_GID_TYPE_ROCE_V2;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_gid_entry$gid_type;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_gid_entry$ndev_ifindex;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.oshmem.ShmemException;
import org.oshmem.transfer.ibgda.Endpoint.Protocol;

/** Chooses an entry of a port's GID table. On RoCE that has one for each IP address and each version of RoCE. */
final class GidChoice {
    record Entry(int index, Gid gid, Protocol protocol) {}

    /** The table of one port of an open device. */
    record Table(Library verbs, long context, int port, int length, boolean isRoce) {
        private Gid gid(int index) {
            byte[] gid = new byte[Gid.BYTES];
            return (int) verbs.call("ibv_query_gid", context, port, index, gid) == 0
                    ? Gid.read(ByteBuffer.wrap(gid))
                    : Gid.NONE;
        }

        private Entry entry(int index) {
            Gid gid = gid(index);
            Protocol overIp = gid.isIpv4() ? Protocol.ROCE_V2_IPV4 : Protocol.ROCE_V2_IPV6;
            return new Entry(
                    index,
                    gid,
                    !isRoce ? Protocol.INFINIBAND : !gid.equals(Gid.NONE) && isV2(index) ? overIp : Protocol.ROCE_V1);
        }

        /** An old rdma-core cannot say. But Linux lists an address's entry for v2 just after that for v1. */
        private boolean isV2(int index) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment entry = Library.struct(arena);
                long bytes = ibv_gid_entry$ndev_ifindex + Integer.BYTES;
                String query = "_ibv_query_gid_ex";
                if (verbs.has(query) && (int) verbs.call(query, context, port, index, entry.address(), 0, bytes) == 0) {
                    return entry.get(JAVA_INT, ibv_gid_entry$gid_type) == IBV_GID_TYPE_ROCE_V2;
                }
                return index > 0 && gid(index).equals(gid(index - 1));
            }
        }
    }

    /** A queue pair has one byte for the index. */
    private static final int MAX_ENTRIES = 256;

    private static final Comparator<Entry> BEST_FIRST = Comparator.comparing(
                    (Entry entry) -> entry.protocol() == Protocol.ROCE_V1)
            .thenComparing(entry -> entry.gid().isLinkLocal())
            .thenComparing(Entry::protocol)
            .thenComparingInt(Entry::index);

    private final int wantedIndex;
    private final String range;
    private final Gid network;
    private final int networkBits;

    /**
     * @param wantedIndex the entry to take, or -1 for the best
     * @param range the network that a RoCE address must be in, or empty for any
     */
    GidChoice(int wantedIndex, String range) {
        this.wantedIndex = wantedIndex;
        this.range = range;
        String[] parts = (range.isBlank() ? "::/0" : range.strip()).split("/", -1);
        try {
            int width = parts[0].contains(":") ? 128 : 32;
            int bits = parts.length == 2 ? Integer.parseInt(parts[1]) : -1;
            if (bits < 0 || bits > width) {
                throw new IllegalArgumentException("no such prefix length");
            }
            this.network = Gid.of(InetAddress.ofLiteral(parts[0]).getAddress());
            this.networkBits = 128 - width + bits;
        } catch (IllegalArgumentException e) {
            throw new ShmemException(
                    "transfer_ibgda_address_range: \"" + range + "\" is not a network, such as 10.1.0.0/16 or fd00::/8",
                    e);
        }
    }

    /** Whether the user has named an IP network, and so asks for RoCE. */
    private boolean wantsRoce() {
        return !range.isBlank();
    }

    /** Throws if no entry will do. */
    Entry from(Table table) {
        IntStream indexes = wantedIndex >= 0
                ? IntStream.of(wantedIndex)
                : IntStream.range(0, table.isRoce() ? Math.min(table.length(), MAX_ENTRIES) : 1);
        return indexes.mapToObj(table::entry)
                .filter(entry -> !entry.gid().equals(Gid.NONE))
                .filter(entry -> !wantsRoce() || (table.isRoce() && entry.gid().bitsInCommon(network) >= networkBits))
                .min(BEST_FIRST)
                .orElseThrow(() -> new ShmemException("its port " + table.port() + " has no address"
                        + (wantedIndex >= 0 ? " at GID index " + wantedIndex : "")
                        + (wantsRoce() ? " in " + range : "")));
    }
}
