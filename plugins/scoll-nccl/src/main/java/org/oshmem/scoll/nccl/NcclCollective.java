package org.oshmem.scoll.nccl;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Region;

/** A collective as one call of NCCL, or one group. A reduction that NCCL does not do our way goes to the next algorithm. */
final class NcclCollective implements Algorithm {
    static final List<Collective> KINDS = List.of(
            Collective.BARRIER,
            Collective.BROADCAST,
            Collective.FCOLLECT,
            Collective.ALLTOALL,
            Collective.REDUCE,
            Collective.REDUCE_SCATTER,
            Collective.REDUCE_TO);

    /** NCCL has no barrier, so the members add up a zero. */
    static final long SCRATCH_BYTES = Integer.BYTES;

    private final Collective kind;
    private final boolean reduces;
    private final int me;
    private final int size;
    private final Region scratch;
    private final long zero;
    private final Communicator communicator;
    private final GpuTeam.SidePipes side;
    private final Algorithm next;
    private final @Nullable NanPass nanPass;
    private final Communicator.Work work = this::issue;
    private final MessageBatch blocks = new MessageBatch();
    private @Nullable Call current;

    NcclCollective(Collective kind, AlgorithmContext context, @Nullable NanPass nanPass) {
        this.kind = kind;
        this.reduces = kind == Collective.REDUCE || kind == Collective.REDUCE_SCATTER || kind == Collective.REDUCE_TO;
        this.me = context.group().myPe();
        this.size = context.group().nPes();
        this.scratch = context.scratch();
        this.zero = scratch.address() + context.scratchOffset();
        this.communicator = Connector.communicatorOf(context.gpuTeam());
        this.side = context.gpuTeam().sidePipes();
        this.next = context.next();
        this.nanPass = nanPass;
    }

    @Override
    public void run(Call call) {
        boolean mayMakeNans = reduces && Arithmetic.isFloating(call.type());
        if ((kind != Collective.BARRIER && call.count() == 0)
                || (reduces && Arithmetic.opOf(call.op(), call.type()) == Arithmetic.NONE)
                || (mayMakeNans && nanPass == null)) {
            next.run(call);
            return;
        }
        Gpu.Stream stream = call.stream();
        startComparing(call);
        current = call;
        communicator.enqueue(stream, work);
        if (mayMakeNans && (kind != Collective.REDUCE_TO || call.root() == me)) {
            requireNonNull(nanPass).enqueue(stream, call.type(), destOf(call), call.count());
        }
        side.await(stream);
    }

    /**
     * NCCL would mix up calls that differ, and wait for ever for a member that has left. So each member shows its call to the
     * next, beside NCCL's work, and the job fails in either case.
     */
    private void startComparing(Call call) {
        side.add(true, (me + 1) % size, scratch, 0, scratch, 0, 0, call.signature());
        side.add(false, (me + size - 1) % size, scratch, 0, scratch, 0, 0, call.signature());
        side.start(call.stream());
    }

    private static long destOf(Call call) {
        return call.dest().address() + call.destOffset();
    }

    private int issue(long comm, long stream) {
        if (kind == Collective.BARRIER) {
            return Nccl.ncclAllReduce(zero, zero, 1, Nccl.INT32, Nccl.SUM, comm, stream);
        }
        Call call = requireNonNull(current);
        long source = call.source().address() + call.sourceOffset();
        long dest = destOf(call);
        long bytes = call.bytes();
        if (kind == Collective.BROADCAST) {
            long target = me == call.root() && !call.rootCopies() ? source : dest;
            return Nccl.ncclBroadcast(source, target, bytes, Nccl.UINT8, call.root(), comm, stream);
        }
        if (kind == Collective.FCOLLECT) {
            return Nccl.ncclAllGather(source, dest, bytes, Nccl.UINT8, comm, stream);
        }
        if (kind == Collective.ALLTOALL) {
            blocks.clear();
            for (int member = 0; member < size; member++) {
                blocks.add(true, member, source + member * bytes, bytes);
                blocks.add(false, member, dest + member * bytes, bytes);
            }
            return blocks.issue(comm, stream);
        }
        int type = Arithmetic.typeOf(call.op(), call.type());
        int op = Arithmetic.opOf(call.op(), call.type());
        if (kind == Collective.REDUCE_TO) {
            return Nccl.ncclReduce(source, dest, call.count(), type, op, call.root(), comm, stream);
        }
        return kind == Collective.REDUCE
                ? Nccl.ncclAllReduce(source, dest, call.count(), type, op, comm, stream)
                : Nccl.ncclReduceScatter(source, dest, call.count(), type, op, comm, stream);
    }
}
