package org.oshmem.transfer.ibgda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oshmem.ShmemException;
import org.oshmem.spi.GpuPort;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spi.Transfer;
import org.oshmem.spi.TransferContext;

/** A PE's connections and keys, and the {@code IbgdaState} that describes them to its kernels. */
final class Ibgda implements Transfer {
    /** The limit comes from the size of a PE's address, which holds a queue pair's number for every PE. */
    static final int MAX_PES = 960;

    static final int MAX_REGIONS = 1 << 14;
    static final int BUFFERS = 32;
    static final int BUFFER_BYTES = 4096;
    static final long STATE_BYTES = (10 + 1 + BUFFERS) * (long) Long.BYTES;
    static final long QUEUE_BYTES = 18 * Long.BYTES;
    static final int LOCKS = 32;
    static final long PEER_BYTES = (5 + LOCKS) * (long) Long.BYTES;
    static final long COUNTS_BYTES = 3 * Long.BYTES;
    private static final long WORDS_BYTES = Long.BYTES + LOCKS * Integer.BYTES;

    /** The words that start an {@code IbgdaPeer}. */
    private static final int PEER_FACTS = 3;

    private final GpuPort gpu;
    private final Job job;
    private final Nic nic;
    private final Mlx5 mlx5;
    private final List<Connection> connections;
    private final Connection.Service service;
    private final Doorbells doorbells;
    private final NicEvents events;

    /** This PE's {@code IbgdaPeer::words}, and their remote key. */
    private final long words;

    private final long wordsKey;

    /** For each region's id, the address of its row of keys. A row is kept for the next region with that id. */
    private final long table;

    private final Map<Integer, Long> rows = new ConcurrentHashMap<>();
    private final Map<Region, Nic.Registration> registrations = new ConcurrentHashMap<>();

    Ibgda(TransferContext context, Nic nic, Mlx5 mlx5, int depth, Connection.Service service) {
        this.gpu = context.gpu();
        this.job = context.job();
        this.nic = nic;
        this.mlx5 = mlx5;
        this.service = service;
        if (job.nPes() > MAX_PES) {
            throw new ShmemException("it serves at most " + MAX_PES + " PEs");
        }
        this.connections = Stream.generate(() -> new Connection(nic, depth))
                .limit(job.nPes())
                .toList();
        this.doorbells = new Doorbells(context);
        this.table = gpu.allocate((long) MAX_REGIONS * Long.BYTES);
        this.words = gpu.allocate(WORDS_BYTES);
        this.wordsKey = nic.register(gpu, words, WORDS_BYTES).remoteKey();
        this.events = new NicEvents(context, nic, connections);
    }

    /** The endpoint, the start of an {@code IbgdaPeer}, and the number of the queue pair for each PE. */
    @Override
    public byte[] address() {
        ByteBuffer address =
                ByteBuffer.allocate(Endpoint.BYTES + PEER_FACTS * Long.BYTES + connections.size() * Integer.BYTES);
        nic.port.endpoint().writeTo(address);
        boolean hasNeighbours = IntStream.range(0, job.nPes()).anyMatch(pe -> pe != job.myPe() && job.sharesHost(pe));
        address.putLong(words).putLong(wordsKey).putLong(hasNeighbours && !gpu.ordersIncomingWritesForPeers() ? 1 : 0);
        connections.forEach(connection -> address.putInt(connection.number));
        return address.array();
    }

    @Override
    public long connect(List<byte[]> addresses, Region host) {
        MemorySegment buffers = gpu.pinned((BUFFERS + 1L) * BUFFER_BYTES);
        buffers.set(JAVA_LONG, (long) BUFFERS * BUFFER_BYTES, 1);
        Nic.Registration ofBuffers = nic.register(buffers.address(), buffers.byteSize());
        long peersOffset = STATE_BYTES + connections.size() * QUEUE_BYTES;
        long state = gpu.allocate(peersOffset + connections.size() * PEER_BYTES + COUNTS_BYTES);
        gpu.write(
                state,
                0,
                table,
                buffers.address(),
                ofBuffers.localKey(),
                ofBuffers.remoteKey(),
                gpu.ordersIncomingWrites() ? 0 : 1,
                words,
                wordsKey);
        for (int pe = 0; pe < connections.size(); pe++) {
            ByteBuffer theirs = ByteBuffer.wrap(addresses.get(pe));
            Endpoint endpoint = Endpoint.read(theirs);
            nic.port.checkReaches(pe, endpoint);
            gpu.write(state + peersOffset + pe * PEER_BYTES, theirs.getLong(), theirs.getLong(), theirs.getLong());
            connections.get(pe).connect(endpoint, theirs.asIntBuffer().get(job.myPe()), service);
            gpu.write(state + STATE_BYTES + pe * QUEUE_BYTES, sendQueue(pe));
        }
        doorbells.start();
        return state;
    }

    private long[] sendQueue(int pe) {
        Mlx5.Queues queues = mlx5.queuesOf(connections.get(pe));
        return new long[] {
            gpu.map(queues.blocks(), (long) queues.blockCount() * Mlx5.ENTRY_BYTES, false),
            queues.blockCount(),
            gpu.map(queues.record(), Long.BYTES, false),
            doorbells.forKernels(pe, queues.doorbell()),
            gpu.map(queues.completions(), (long) queues.completionCount() * Mlx5.ENTRY_BYTES, false),
            queues.completionCount(),
            gpu.map(queues.completionRecord(), Long.BYTES, false),
            connections.get(pe).number,
            pe,
            // rdma-core promises room for one completion less than the queue has entries.
            Math.min(queues.blockCount(), queues.completionCount() - 1)
        };
    }

    @Override
    public byte[] export(Region region) {
        if (region.id() >= MAX_REGIONS) {
            throw new ShmemException("IBGDA serves at most " + MAX_REGIONS + " teams and parts of the GPU heap");
        }
        Nic.Registration registration = nic.register(gpu, region.address(), region.size());
        registrations.put(region, registration);
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(region.address())
                .putLong(registration.remoteKey())
                .array();
    }

    @Override
    public void attach(Region region, Map<Integer, byte[]> handles) {
        long[] keys = new long[2 * (1 + job.nPes())];
        keys[1] = requireNonNull(registrations.get(region)).localKey();
        handles.forEach((pe, handle) -> ByteBuffer.wrap(handle).asLongBuffer().get(keys, 2 * (1 + pe), 2));
        long row = rows.computeIfAbsent(region.id(), _ -> gpu.allocate((long) keys.length * Long.BYTES));
        gpu.write(row, keys);
        gpu.write(table + (long) region.id() * Long.BYTES, row);
    }

    @Override
    public void detach(Region region) {
        Nic.Registration registration = registrations.remove(region);
        if (registration != null) {
            nic.unregister(registration);
        }
    }

    @Override
    public void close() {
        doorbells.close();
        events.close();
        try (nic) {
            gpu.unmapAll();
        }
    }
}
