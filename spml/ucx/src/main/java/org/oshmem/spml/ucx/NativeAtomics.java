package org.oshmem.spml.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.LockSupport;
import org.oshmem.ShmemException;
import org.oshmem.spi.AtomicOp;

/** UCX's own atomics, which a NIC may make. */
final class NativeAtomics {
    /** The operand is at the start of an operation's buffer, and the old value comes here. */
    static final long OLD_VALUE = Long.BYTES;

    private static final long PROBE_KEY = -1;
    private static final long PROBE_NANOS = 10_000_000_000L;

    private NativeAtomics() {}

    /** Under the worker's lock. Little-endian, so the low half of each word serves for 4 bytes. */
    static long start(
            Worker worker,
            int pe,
            Worker.Remote remote,
            long offset,
            MemorySegment buffer,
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
        buffer.set(JAVA_LONG, 0, op == AtomicOp.FETCH ? 0 : op == AtomicOp.COMPARE_SWAP ? expected : operand);
        buffer.set(JAVA_LONG, OLD_VALUE, operand);
        long endpoint = worker.endpoint(pe);
        boolean replies = fetches || op == AtomicOp.SWAP || op == AtomicOp.COMPARE_SWAP;
        long params = worker.requestParams(0, width, replies ? buffer.address() + OLD_VALUE : 0);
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
     * Tries one on a worker made for that, since a refusal ends the endpoint. Where no NIC has atomics, current UCX
     * refuses to make them in software for an endpoint that reports its peer's death.
     */
    static boolean work(UcxContext context, Worker worker, int myPe) {
        MemorySegment word = worker.buffers.take(Long.BYTES);
        MemorySegment buffer = worker.buffers.take(2L * Long.BYTES);
        Worker.Remote remote =
                worker.unpack(myPe, context.register(PROBE_KEY, word).key());
        long status = await(worker, start(worker, myPe, remote, 0, buffer, AtomicOp.FETCH, Long.BYTES, 0, 0, true));
        Calls.call(worker.ucp.rkeyDestroy, remote.rkey());
        context.unregister(PROBE_KEY);
        return status == UcpH.UCS_OK;
    }

    private static long await(Worker worker, long result) {
        long status = Ucp.isRequest(result) ? UcpH.UCS_INPROGRESS : result;
        for (long start = System.nanoTime(); status == UcpH.UCS_INPROGRESS; ) {
            if (System.nanoTime() - start > PROBE_NANOS) {
                throw new ShmemException("UCX cannot reach this PE from itself; see spml_ucx_devices");
            }
            if (worker.progress() == 0) {
                LockSupport.parkNanos(50_000);
            }
            status = (byte) Calls.call(worker.ucp.requestStatus, result);
        }
        worker.release(result);
        return status;
    }
}
