package org.oshmem.itests.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.oshmem.MemorySpace;
import org.oshmem.Shmem;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Job;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;

/**
 * Runs PE 0 of a job of any size by itself. Every peer's memory is this PE's own, so each seems to do just what this PE
 * does. That is true enough for starting and closing, in which all PEs take the same steps.
 */
public final class MirrorComponent implements SpmlComponent {
    private static final Param<Integer> PRIORITY = Param.priority(-1);

    /** The symmetric memory that such PEs have made. */
    public static final AtomicLong EXPORTED_BYTES = new AtomicLong();

    /** Prints what that PE has after its start, for that many PEs and so many on each host. */
    public static void main(String[] args) {
        start(2, 1).close(); // loads the classes
        EXPORTED_BYTES.set(0);
        long before = usedHeap();
        try (Shmem _ = start(Integer.parseInt(args[0]), Integer.parseInt(args[1]))) {
            System.out.printf(
                    "%.1f MiB of symmetric memory, %.1f MiB of Java heap%n",
                    EXPORTED_BYTES.get() / 1048576.0, (usedHeap() - before) / 1048576.0);
        }
    }

    private static long usedHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    public static Shmem start(int nPes, int onEachHost) {
        return Shmem.builder()
                .rank(0)
                .size(nPes)
                .param("spml", "mirror")
                .param("spml_mirror_priority", "1")
                .allGather(mine -> IntStream.range(0, nPes)
                        .mapToObj(pe -> asSentBy(pe, nPes, pe - pe % onEachHost, mine))
                        .toList())
                .init();
    }

    /** PEs differ in two of their all-gathers: that of their ranks and hosts, and that of the first PE which each maps. */
    private static byte[] asSentBy(int pe, int nPes, int firstOnHost, byte[] mine) {
        String text = new String(mine, UTF_8);
        if (text.startsWith("0 " + nPes + "\n")) {
            return (pe + text.substring(1) + (firstOnHost == 0 ? "" : firstOnHost)).getBytes(UTF_8);
        } else if (mine.length == Integer.BYTES) {
            int report = ByteBuffer.wrap(mine).getInt() | firstOnHost << 2;
            return ByteBuffer.allocate(Integer.BYTES).putInt(report).array();
        }
        return mine;
    }

    @Override
    public String name() {
        return "mirror";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY);
    }

    @Override
    public Offer<Transport> query(Job job, MemorySpace space, Settings settings) {
        return Offer.of(settings.get(PRIORITY), () -> new Mirror(job));
    }

    private record Mirror(Job job) implements Transport, Spml {
        @Override
        public boolean reaches(int pe) {
            return true;
        }

        @Override
        public boolean attachesOnDemand() {
            return true;
        }

        @Override
        public byte[] export(Region region) {
            EXPORTED_BYTES.addAndGet(region.size());
            return new byte[0];
        }

        @Override
        public void attach(Region region, int pe, byte[] handle) {}

        @Override
        public void detach(Region region) {}

        @Override
        public Spml openContext() {
            return this;
        }

        @Override
        public MemorySegment mapped(Region region, int pe) {
            return job.sharesHost(pe) ? region.segment() : null;
        }

        @Override
        public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
            Segments.copy(dest.segment(), destOffset, source.segment(), sourceOffset, bytes);
        }

        @Override
        public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
            Segments.copy(dest.segment(), destOffset, source.segment(), sourceOffset, bytes);
        }

        @Override
        public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
            return Segments.atomic(op, dest.segment(), offset, width, operand, expected);
        }

        @Override
        public void fence() {}

        @Override
        public void quiet() {}

        @Override
        public void close() {}
    }
}
