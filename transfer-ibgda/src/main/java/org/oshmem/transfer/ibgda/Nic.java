package org.oshmem.transfer.ibgda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_ACCESS_LOCAL_WRITE;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_ACCESS_REMOTE_ATOMIC;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_ACCESS_REMOTE_READ;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_ACCESS_REMOTE_WRITE;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_LINK_LAYER_ETHERNET;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_PORT_ACTIVE;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_device_attr$max_qp_rd_atom;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_mr$lkey;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_mr$rkey;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$active_mtu;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$gid_tbl_len;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$lid;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$link_layer;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_port_attr$state;

import com.sun.jna.Pointer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/** An open RDMA device, with its first port: it registers memory and makes connections. */
final class Nic implements AutoCloseable {
    static final byte PORT = 1;
    static final int REMOTE_ACCESS = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;
    private static final int MAX_READS = 16;

    record Registration(long handle, long localKey, long remoteKey) {}

    /** What a peer must know of a port. */
    record Port(long gidHigh, long gidLow, int lid, int mtu, int reads) {
        static final int BYTES = 2 * Long.BYTES + 3 * Integer.BYTES;

        ByteBuffer writeTo(ByteBuffer bytes) {
            return bytes.putLong(gidHigh)
                    .putLong(gidLow)
                    .putInt(lid)
                    .putInt(mtu)
                    .putInt(reads);
        }

        static Port read(ByteBuffer bytes) {
            return new Port(bytes.getLong(), bytes.getLong(), bytes.getInt(), bytes.getInt(), bytes.getInt());
        }
    }

    final String name;
    final Library verbs;
    final long context;
    final long domain;
    final Port port;
    final boolean isRoce;
    final int gidIndex;

    /** Destroys the device's objects, newest first. */
    private final Deque<Runnable> cleanups = new ArrayDeque<>();

    private final Set<Registration> registrations = ConcurrentHashMap.newKeySet();

    /**
     * Opens the device of that name or, if the name is empty, the first usable one.
     *
     * @param objection why a device is unsuitable, or null if it is suitable
     * @param turn where in the list of devices the search starts, so that a host's PEs spread over them
     */
    static Nic open(Library verbs, String wanted, LongFunction<@Nullable String> objection, int turn, int gidIndex) {
        int[] count = new int[1];
        long list = verbs.call("ibv_get_device_list", count);
        try {
            List<String> reasons = new ArrayList<>();
            for (int step = 0; list != 0 && step < count[0]; step++) {
                long device = new Pointer(list).getLong((long) Long.BYTES * ((turn + step) % count[0]));
                String name = new Pointer(verbs.make("ibv_get_device_name", device)).getString(0);
                String reason = wanted.isEmpty() || wanted.equals(name) ? objection.apply(device) : "is not " + wanted;
                try {
                    if (reason == null) {
                        return new Nic(verbs, device, name, gidIndex);
                    }
                    reasons.add(name + " " + reason);
                } catch (ShmemException e) {
                    reasons.add(name + ": " + e.getMessage());
                }
            }
            throw new ShmemException(reasons.isEmpty() ? "there is no RDMA device" : String.join(", ", reasons));
        } finally {
            if (list != 0) {
                verbs.call("ibv_free_device_list", list);
            }
        }
    }

    private Nic(Library verbs, long device, String name, int wantedGid) {
        this.verbs = verbs;
        this.name = name;
        try (Arena arena = Arena.ofConfined()) {
            this.context = own(verbs.make("ibv_open_device", device), "ibv_close_device");
            MemorySegment limits = Library.struct(arena);
            MemorySegment attributes = Library.struct(arena);
            verbs.run("ibv_query_device", context, limits.address());
            verbs.run("ibv_query_port", context, PORT, attributes.address());
            if (attributes.get(JAVA_INT, ibv_port_attr$state) != IBV_PORT_ACTIVE) {
                throw new ShmemException("its port " + PORT + " is not active");
            }
            this.isRoce = attributes.get(JAVA_BYTE, ibv_port_attr$link_layer) == IBV_LINK_LAYER_ETHERNET;
            this.gidIndex = wantedGid >= 0
                    ? wantedGid
                    : isRoce ? lastIpv4Gid(verbs, context, attributes.get(JAVA_INT, ibv_port_attr$gid_tbl_len)) : 0;
            ByteBuffer gid = ByteBuffer.allocate(16);
            verbs.run("ibv_query_gid", context, PORT, gidIndex, gid.array());
            this.port = new Port(
                    gid.getLong(),
                    gid.getLong(),
                    attributes.get(JAVA_SHORT, ibv_port_attr$lid),
                    attributes.get(JAVA_INT, ibv_port_attr$active_mtu),
                    Math.min(MAX_READS, limits.get(JAVA_INT, ibv_device_attr$max_qp_rd_atom)));
            this.domain = own(verbs.make("ibv_alloc_pd", context), "ibv_dealloc_pd");
        } catch (ShmemException e) {
            cleanups.forEach(Runnable::run);
            throw e;
        }
    }

    /** The last GID of an IPv4 address, because an address's RoCE v2 entry follows its v1 entry. */
    private static int lastIpv4Gid(Library verbs, long context, int entries) {
        for (int index = Math.min(entries, 256) - 1; index > 0; index--) {
            ByteBuffer gid = ByteBuffer.allocate(16);
            if ((int) verbs.call("ibv_query_gid", context, PORT, index, gid.array()) == 0
                    && gid.getLong() == 0
                    && gid.getInt() == 0xFFFF) {
                return index;
            }
        }
        return 0;
    }

    /** Returns the handle, and arranges for the verbs function {@code destructor} to be called on it at close. */
    long own(long handle, String destructor) {
        cleanups.push(() -> verbs.call(destructor, handle));
        return handle;
    }

    Registration register(long address, long bytes) {
        try {
            long handle = verbs.make("ibv_reg_mr", domain, address, bytes, IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS);
            Pointer fields = new Pointer(handle);
            Registration registration = new Registration(
                    handle,
                    Integer.toUnsignedLong(fields.getInt(ibv_mr$lkey)),
                    Integer.toUnsignedLong(fields.getInt(ibv_mr$rkey)));
            registrations.add(registration);
            return registration;
        } catch (ShmemException e) {
            throw new ShmemException(
                    "for " + bytes + " bytes, " + e.getMessage()
                            + "; GPU memory needs the module nvidia_peermem, and all memory a high ulimit -l",
                    e);
        }
    }

    void unregister(Registration registration) {
        if (registrations.remove(registration)) {
            verbs.call("ibv_dereg_mr", registration.handle());
        }
    }

    @Override
    public void close() {
        registrations.forEach(this::unregister);
        cleanups.forEach(Runnable::run);
        cleanups.clear();
    }
}
