package org.oshmem.transfer.ibgda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.util.Objects.requireNonNull;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_LINK_LAYER_ETHERNET;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_PORT_ACTIVE;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QPF_GRH_REQUIRED;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_device$ibdev_path;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_device_attr$max_qp_rd_atom;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_device_attr$phys_port_cnt;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$active_mtu;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$flags;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$gid_tbl_len;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$lid;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$link_layer;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$state;

import com.sun.jna.Pointer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.oshmem.ShmemException;

/** The host's RDMA devices. It finds the ports that IBGDA can use, and opens one, which stays open after this closes. */
final class Ports implements AutoCloseable {
    private static final int MAX_READS = 16;

    private final Library verbs;
    private final LongPredicate isMlx5;
    private final PortList wanted;
    private final GidChoice gids;
    private final long list;

    /** Each {@code ibv_device}, by its name. */
    private final Map<String, Long> devices = new LinkedHashMap<>();

    Ports(Library verbs, LongPredicate isMlx5, PortList wanted, GidChoice gids) {
        this.verbs = verbs;
        this.isMlx5 = isMlx5;
        this.wanted = wanted;
        this.gids = gids;
        int[] count = new int[1];
        this.list = verbs.call("ibv_get_device_list", count);
        for (int i = 0; list != 0 && i < count[0]; i++) {
            long device = new Pointer(list).getLong((long) Long.BYTES * i);
            devices.put(new Pointer(verbs.make("ibv_get_device_name", device)).getString(0), device);
        }
    }

    /**
     * Returns at least one port, or throws with the reason against each. All have one protocol, so that a host's PEs
     * can reach each other. InfiniBand comes first, because beside it Ethernet ports usually serve storage and
     * management; then ports with an address that can be routed.
     */
    List<Port> usable() {
        List<Port> ports = new ArrayList<>();
        List<String> reasons = new ArrayList<>();
        devices.forEach((name, device) -> {
            if (!wanted.allows(name)) {
                reasons.add(name + " is ruled out by transfer_ibgda_device");
            } else if (!isMlx5.test(device)) {
                reasons.add(name + " is no mlx5 NIC");
            } else {
                try {
                    examine(name, device, ports, reasons);
                } catch (ShmemException e) {
                    reasons.add(name + ": " + e.getMessage());
                }
            }
        });
        Comparator<Port> bestFirst = Comparator.comparing((Port port) ->
                        !port.isInfiniBand() && port.endpoint().gid().isLinkLocal())
                .thenComparing(port -> port.endpoint().protocol());
        Port best = ports.stream()
                .min(bestFirst)
                .orElseThrow(() ->
                        new ShmemException(reasons.isEmpty() ? "there is no RDMA device" : String.join(", ", reasons)));
        return ports.stream().filter(port -> bestFirst.compare(port, best) == 0).toList();
    }

    private void examine(String name, long device, List<Port> ports, List<String> reasons) {
        long context = verbs.make("ibv_open_device", device);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment limits = Library.struct(arena);
            verbs.run("ibv_query_device", context, limits.address());
            int count = Byte.toUnsignedInt(limits.get(JAVA_BYTE, ibv_device_attr$phys_port_cnt));
            int reads = Math.min(MAX_READS, limits.get(JAVA_INT, ibv_device_attr$max_qp_rd_atom));
            for (int number = 1; number <= count; number++) {
                try {
                    ports.add(describe(name, device, context, number, reads));
                } catch (ShmemException e) {
                    reasons.add(name + ": " + e.getMessage());
                }
            }
        } finally {
            verbs.call("ibv_close_device", context);
        }
    }

    /** Throws if the port cannot be used. */
    private Port describe(String name, long device, long context, int number, int reads) {
        if (!wanted.allows(name, number)) {
            throw new ShmemException("its port " + number + " is ruled out by transfer_ibgda_device");
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = Library.struct(arena);
            verbs.run("ibv_query_port", context, number, attributes.address());
            if (attributes.get(JAVA_INT, ibv_port_attr$state) != IBV_PORT_ACTIVE) {
                throw new ShmemException("its port " + number + " is not active");
            }
            boolean isRoce = attributes.get(JAVA_BYTE, ibv_port_attr$link_layer) == IBV_LINK_LAYER_ETHERNET;
            GidChoice.Entry address = gids.from(new GidChoice.Table(
                    verbs, context, number, attributes.get(JAVA_INT, ibv_port_attr$gid_tbl_len), isRoce));
            Endpoint endpoint = new Endpoint(
                    address.protocol(),
                    address.gid(),
                    Short.toUnsignedInt(attributes.get(JAVA_SHORT, ibv_port_attr$lid)),
                    isRoce || (attributes.get(JAVA_BYTE, ibv_port_attr$flags) & IBV_QPF_GRH_REQUIRED) != 0,
                    attributes.get(JAVA_INT, ibv_port_attr$active_mtu),
                    reads);
            Path folder = Path.of(new Pointer(device).getString(ibv_device$ibdev_path));
            return new Port(name, folder, number, address.index(), endpoint);
        }
    }

    Nic open(Port port) {
        return new Nic(verbs, requireNonNull(devices.get(port.device())), port);
    }

    @Override
    public void close() {
        if (list != 0) {
            verbs.call("ibv_free_device_list", list);
        }
    }
}
