package org.oshmem.spml.cuda.memory;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.Job;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;
import org.oshmem.spml.cuda.driver.Ipc;
import org.oshmem.spml.cuda.driver.Placement;
import org.oshmem.spml.cuda.driver.Seat;

/**
 * What this PE knows of each peer: its process and GPU, whether its memory is mapped, and whether atomics reach that.
 *
 * <p>Each PE tries the probes of the others on its host. From the failures, the runtime forms islands of PEs that all
 * map each other, and attaches only the regions of this PE's island. With the first of those, the island agrees on its
 * atomics. The table is then complete, and no longer changes.
 */
public final class PeerTable {
    private final Job job;
    private final CudaContext context;
    private final Pretence pretence;
    private final @Nullable Seat[] seats;
    private final BitSet mapped = new BitSet();

    /** The IPC handle that other processes try. Empty if the job has none on this host, or the driver makes none. */
    private final byte[] trialHandle;

    private boolean hasAtomicLinks = true;
    private boolean isIslandAtomic = true;

    /** {@code sample} is memory that stays allocated while peers try it. */
    public PeerTable(Job job, CudaContext context, Pretence pretence, DevicePool.Piece sample) {
        this.job = job;
        this.context = context;
        this.pretence = pretence;
        this.seats = new Seat[job.nPes()];
        this.seats[job.myPe()] = context.seat;
        boolean hasNeighbours = IntStream.range(0, job.nPes()).anyMatch(pe -> pe != job.myPe() && isOnThisHost(pe));
        this.trialHandle = hasNeighbours && !job.isOneJvm() ? handleIfAny(sample) : new byte[0];
    }

    private byte[] handleIfAny(DevicePool.Piece sample) {
        try {
            return Ipc.handleOf(context, sample.slab().address);
        } catch (ShmemException _) {
            return new byte[0]; // the peers' trials then fail, and say why
        }
    }

    public boolean isOnThisHost(int pe) {
        return pretence.sharesHost(job, pe);
    }

    /** Says who and where this PE is, and lets a peer try its memory. */
    public byte[] probe() {
        ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + Seat.MAX_BYTES + trialHandle.length);
        context.seat.writeTo(out.putInt(job.myPe())).put(trialHandle);
        return Arrays.copyOf(out.array(), out.position());
    }

    /** Notes a peer's seat from its probe, without trying its memory. Returns its number. */
    public int meet(ByteBuffer probe) {
        int pe = probe.getInt();
        seats[pe] = Seat.readFrom(probe);
        return pe;
    }

    /** Throws, with the cause and the remedy, if that peer's memory cannot be mapped. */
    public void tryProbe(ByteBuffer probe) {
        Seat peer = seatOf(meet(probe));
        if (pretence.refusesMapping()) {
            throw new ShmemException("its GPU memory cannot be mapped, because spml_cuda_mapping is refused");
        }
        int theirs = context.gpus.ordinalOf(peer);
        boolean isOtherGpu = theirs != context.ordinal;
        if (isOtherGpu && theirs >= 0 && !context.gpus.hasAccess(context.ordinal, theirs)) {
            throw new ShmemException("GPU " + context.ordinal + " has no peer access to its GPU " + theirs
                    + "; nvidia-smi topo -p2p r shows which have");
        }
        if (!peer.sharesProcessWith(context.seat)) {
            tryHandle(probe, theirs >= 0);
        } else if (isOtherGpu) {
            context.enablePeer(context.gpus.context(theirs));
        }
        hasAtomicLinks &= !pretence.lacksAtomics() && context.gpus.hasAtomics(context.ordinal, peer);
    }

    private void tryHandle(ByteBuffer probe, boolean seesItsGpu) {
        if (!probe.hasRemaining()) {
            throw new ShmemException("its driver does not export GPU memory to other processes (cuIpcGetMemHandle)");
        }
        byte[] handle = new byte[Driver.CU_IPC_HANDLE_SIZE];
        probe.get(handle);
        try {
            Ipc.close(context, Ipc.open(context, handle));
        } catch (ShmemException e) {
            throw new ShmemException(
                    "its GPU memory cannot be mapped (" + e.getMessage() + "); "
                            + (seesItsGpu
                                    ? "the PEs of a host must share their PID and IPC namespaces"
                                    : "its GPU is hidden from this process, so let every process see all of the job's"
                                            + " GPUs (with Slurm, --gpus-per-node and --gpu-bind=none)"),
                    e);
        }
    }

    public Seat seatOf(int pe) {
        return requireNonNull(seats[pe], "a PE's probe was not passed on");
    }

    boolean isInThisProcess(int pe) {
        return seatOf(pe).sharesProcessWith(context.seat);
    }

    /** Whether another process may come to map this PE's memory. */
    boolean exportsHandles() {
        return trialHandle.length > 0
                && !pretence.refusesMapping()
                && IntStream.range(0, job.nPes()).anyMatch(pe -> isOnThisHost(pe) && !isInThisProcess(pe));
    }

    /** Whether this PE's atomics reach every peer whose probe it has passed. */
    boolean hasAtomicLinks() {
        return hasAtomicLinks;
    }

    /** Notes a member of this PE's island, with its own {@link #hasAtomicLinks}. */
    synchronized void addMapped(int pe, boolean hasAtomics) {
        mapped.set(pe);
        isIslandAtomic &= hasAtomics;
    }

    /** Whether that PE is in this PE's island. */
    public synchronized boolean maps(int pe) {
        return mapped.get(pe);
    }

    /** Whether all members of the island may make atomics on each other's memory. They all give the same answer. */
    public synchronized boolean isAtomic() {
        return isIslandAtomic;
    }

    /** Whether some member of the island uses another GPU. */
    public boolean hasManyGpus() {
        return !holdsForIsland(context.seat::sharesGpuWith);
    }

    /** Whether the island's members all see any of their GPU memory, symmetric or not, at the same address. */
    public boolean sharesAddresses() {
        return !hasManyGpus() && !isMappedByOtherProcesses();
    }

    boolean isMappedByOtherProcesses() {
        return !holdsForIsland(context.seat::sharesProcessWith);
    }

    private synchronized boolean holdsForIsland(Predicate<Seat> test) {
        return mapped.stream().mapToObj(this::seatOf).allMatch(test);
    }

    public Placement placement() {
        List<Seat> known = Arrays.stream(seats).filter(Objects::nonNull).toList();
        return new Placement(known, context.seat);
    }
}
