package org.oshmem.spml.ucx.operation;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import org.oshmem.ShmemException;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spml.ucx.binding.Calls;
import org.oshmem.spml.ucx.binding.UcpH;
import org.oshmem.spml.ucx.worker.Buffer;
import org.oshmem.spml.ucx.worker.UcxContext;
import org.oshmem.spml.ucx.worker.Worker;

/** UCX's own atomic operations, which a NIC can carry out in hardware. */
public final class NativeAtomics {
    /** The word of an operation's buffer in which the old value arrives. The operand is in word 0. */
    static final int OLD_VALUE = 1;

    private static final long PROBE_KEY = -1;
    private static final long PROBE_NANOS = 10_000_000_000L;

    private NativeAtomics() {}

    /**
     * Starts an atomic; the caller holds the worker's lock. The host is little-endian, so a 4-byte atomic uses the same
     * buffer layout and only the low half of each word.
     */
    static long start(
            Worker worker,
            int pe,
            Worker.Remote remote,
            long offset,
            Buffer buffer,
            AtomicOp op,
            int width,
            long operand,
            long expected,
            boolean fetches) {
        int code = switch (op) {
            case FETCH, ADD -> UcpH.UCP_ATOMIC_OP_ADD;
            case SWAP -> UcpH.UCP_ATOMIC_OP_SWAP;
            case COMPARE_SWAP -> UcpH.UCP_ATOMIC_OP_CSWAP;
            case AND -> UcpH.UCP_ATOMIC_OP_AND;
            case OR -> UcpH.UCP_ATOMIC_OP_OR;
            case XOR -> UcpH.UCP_ATOMIC_OP_XOR;
        };
        buffer.words().put(0, op == AtomicOp.FETCH ? 0 : op == AtomicOp.COMPARE_SWAP ? expected : operand);
        buffer.words().put(OLD_VALUE, operand);
        long endpoint = worker.endpoint(pe);
        boolean replies = fetches || op == AtomicOp.SWAP || op == AtomicOp.COMPARE_SWAP;
        long params = worker.trackedParams(0, width, replies ? buffer.address() + OLD_VALUE * Long.BYTES : 0);
        return Calls.call(
                worker.ucp.atomic,
                endpoint,
                code,
                buffer.address(),
                1,
                remote.address() + offset,
                remote.rkey(),
                params);
    }

    /**
     * Tests for support with one atomic on this PE. Without a NIC that has atomics, current UCX refuses to emulate them
     * on an endpoint that reports peer failures. A refusal breaks the endpoint, so {@code worker} must be a throwaway.
     */
    public static boolean areSupported(UcxContext context, Worker worker, int myPe) {
        MemorySegment word = worker.buffers.take(Long.BYTES).segment();
        Buffer buffer = worker.buffers.take(2L * Long.BYTES);
        Worker.Remote remote = worker.unpack(myPe, context.register(PROBE_KEY, word).key);
        long status = await(worker, start(worker, myPe, remote, 0, buffer, AtomicOp.FETCH, Long.BYTES, 0, 0, true));
        Calls.call(worker.ucp.rkeyDestroy, remote.rkey());
        context.unregister(PROBE_KEY);
        return status == UcpH.UCS_OK;
    }

    private static long await(Worker worker, long result) {
        AtomicLong status = new AtomicLong(UcpH.UCS_INPROGRESS);
        worker.completions.track(result, status::set);
        if (!worker.pollUntil(() -> status.get() != UcpH.UCS_INPROGRESS, PROBE_NANOS)) {
            throw new ShmemException("UCX cannot reach this PE from itself; see spml_ucx_devices");
        }
        return status.get();
    }
}
