package org.oshmem.spml.ucx.worker;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.oshmem.spml.ucx.binding.Calls;
import org.oshmem.spml.ucx.binding.Ucp;
import org.oshmem.spml.ucx.binding.UcpH;

/** A PE's UCP context, and the regions that it has registered. */
public final class UcxContext {
    public final Ucp ucp;
    final long handle;

    private final Map<Long, Registered> regions = new ConcurrentHashMap<>();

    public UcxContext(Ucp ucp, int nPes, String transports, String devices) {
        this.ucp = ucp;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            ucp.check(Calls.call(ucp.configRead, 0, 0, out.address()), "reading the UCX_ variables");
            long config = out.get(JAVA_LONG, 0);
            try {
                Map.of("TLS", transports, "NET_DEVICES", devices).forEach((name, value) -> {
                    if (!value.isEmpty()) {
                        long status = Calls.call(
                                ucp.configModify,
                                config,
                                arena.allocateFrom(name).address(),
                                arena.allocateFrom(value).address());
                        ucp.check(status, "setting UCX's " + name + " to " + value);
                    }
                });
                MemorySegment params = arena.allocate(UcpH.STRUCT_BYTES, Long.BYTES);
                params.set(
                        JAVA_LONG,
                        0,
                        UcpH.UCP_PARAM_FIELD_FEATURES
                                | UcpH.UCP_PARAM_FIELD_MT_WORKERS_SHARED
                                | UcpH.UCP_PARAM_FIELD_ESTIMATED_NUM_EPS);
                params.set(
                        JAVA_LONG,
                        UcpH.ucp_params_t$features,
                        UcpH.UCP_FEATURE_RMA
                                | UcpH.UCP_FEATURE_AMO32
                                | UcpH.UCP_FEATURE_AMO64
                                | UcpH.UCP_FEATURE_WAKEUP
                                | UcpH.UCP_FEATURE_AM);
                params.set(JAVA_INT, UcpH.ucp_params_t$mt_workers_shared, 1);
                params.set(JAVA_LONG, UcpH.ucp_params_t$estimated_num_eps, nPes);
                ucp.check(
                        Calls.call(ucp.init, Ucp.MAJOR, Ucp.MINOR, params.address(), config, out.address(), 0),
                        "starting UCX (see spml_ucx_tls and spml_ucx_devices; UCX_LOG_LEVEL=warn tells more)");
                this.handle = out.get(JAVA_LONG, 0);
            } finally {
                Calls.call(ucp.configRelease, config);
            }
        }
    }

    /** Whether this UCX was built with CUDA, and has found a GPU. */
    public boolean servesCuda() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = arena.allocate(UcpH.STRUCT_BYTES, Long.BYTES);
            attributes.set(JAVA_LONG, 0, UcpH.UCP_ATTR_FIELD_MEMORY_TYPES);
            ucp.check(Calls.call(ucp.contextQuery, handle, attributes.address()), "ucp_context_query");
            return (attributes.get(JAVA_LONG, UcpH.ucp_context_attr_t$memory_types) >> UcpH.UCS_MEMORY_TYPE_CUDA & 1)
                    != 0;
        }
    }

    public Registered register(long regionKey, MemorySegment region) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment params = arena.allocate(UcpH.STRUCT_BYTES, Long.BYTES);
            MemorySegment out = arena.allocate(JAVA_LONG, 3);
            params.set(JAVA_LONG, 0, UcpH.UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UcpH.UCP_MEM_MAP_PARAM_FIELD_LENGTH);
            params.set(JAVA_LONG, UcpH.ucp_mem_map_params_t$address, region.address());
            params.set(JAVA_LONG, UcpH.ucp_mem_map_params_t$length, region.byteSize());
            ucp.check(
                    Calls.call(ucp.memMap, handle, params.address(), out.address()),
                    "registering " + region.byteSize() + " bytes with the network (see ulimit -l)");
            long memory = out.get(JAVA_LONG, 0);
            long status = Calls.call(ucp.rkeyPack, handle, memory, out.address() + 8, out.address() + 16, 0, 0);
            if ((byte) status != UcpH.UCS_OK) {
                Calls.call(ucp.memUnmap, handle, memory);
                ucp.check(status, "ucp_rkey_pack");
            }
            byte[] packed = Calls.MEMORY
                    .asSlice(out.get(JAVA_LONG, 8), out.get(JAVA_LONG, 16))
                    .toArray(JAVA_BYTE);
            Calls.call(ucp.rkeyBufferRelease, out.get(JAVA_LONG, 8));
            byte[] key = ByteBuffer.allocate(Long.BYTES + packed.length)
                    .putLong(region.address())
                    .put(packed)
                    .array();
            Registered registered = new Registered(region, memory, key);
            regions.put(regionKey, registered);
            return registered;
        }
    }

    @Nullable
    public Registered find(long key) {
        return regions.get(key);
    }

    public void unregister(long regionKey) {
        Registered gone = regions.remove(regionKey);
        if (gone != null) {
            ucp.check(Calls.call(ucp.memUnmap, handle, gone.handle), "ucp_mem_unmap");
        }
    }

    public void close() {
        Calls.call(ucp.cleanup, handle);
    }
}
