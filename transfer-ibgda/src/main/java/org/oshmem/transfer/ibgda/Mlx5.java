package org.oshmem.transfer.ibgda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.oshmem.transfer.ibgda.VerbsH.MLX5DV_OBJ_CQ;
import static org.oshmem.transfer.ibgda.VerbsH.MLX5DV_OBJ_QP;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_cq$buf;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_cq$cqe_cnt;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_cq$cqe_size;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_cq$dbrec;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_obj$cq$in;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_obj$cq$out;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_obj$qp$in;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_obj$qp$out;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_qp$bf$reg;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_qp$dbrec;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_qp$sq$buf;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_qp$sq$stride;
import static org.oshmem.transfer.ibgda.VerbsH.mlx5dv_qp$sq$wqe_cnt;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.oshmem.ShmemException;

/**
 * Finds the memory of an mlx5 connection's queues, so that kernels can use them directly. From then on the host must
 * not post to the connection or poll it through verbs.
 */
final class Mlx5 {
    static final int ENTRY_BYTES = 64;

    /** A completion entry has only 16 bits for the index of the request that it completes. */
    private static final int MAX_BLOCKS = 1 << 15;

    /** The host addresses and sizes of a send queue and its completion queue, with their doorbell records. */
    record Queues(
            long blocks,
            int blockCount,
            long record,
            long doorbell,
            long completions,
            int completionCount,
            long completionRecord) {}

    private final Library library;

    Mlx5(String file) {
        this.library = Library.load(file);
    }

    boolean supports(long device) {
        return (byte) library.call("mlx5dv_is_supported", device) != 0;
    }

    Queues queuesOf(Connection connection) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment both = Library.struct(arena);
            MemorySegment sends = Library.struct(arena);
            MemorySegment completions = Library.struct(arena);
            both.set(JAVA_LONG, mlx5dv_obj$qp$in, connection.queuePair);
            both.set(JAVA_LONG, mlx5dv_obj$qp$out, sends.address());
            both.set(JAVA_LONG, mlx5dv_obj$cq$in, connection.completionQueue);
            both.set(JAVA_LONG, mlx5dv_obj$cq$out, completions.address());
            library.run("mlx5dv_init_obj", both.address(), (long) (MLX5DV_OBJ_QP | MLX5DV_OBJ_CQ));
            int blocks = sends.get(JAVA_INT, mlx5dv_qp$sq$wqe_cnt);
            if (sends.get(JAVA_INT, mlx5dv_qp$sq$stride) != ENTRY_BYTES
                    || completions.get(JAVA_INT, mlx5dv_cq$cqe_size) != ENTRY_BYTES
                    || blocks > MAX_BLOCKS) {
                throw new ShmemException("the NIC's queues must have entries of " + ENTRY_BYTES + " bytes, and at most "
                        + MAX_BLOCKS + "; check MLX5_CQE_SIZE and transfer_ibgda_depth");
            }
            return new Queues(
                    sends.get(JAVA_LONG, mlx5dv_qp$sq$buf),
                    blocks,
                    sends.get(JAVA_LONG, mlx5dv_qp$dbrec),
                    sends.get(JAVA_LONG, mlx5dv_qp$bf$reg),
                    completions.get(JAVA_LONG, mlx5dv_cq$buf),
                    completions.get(JAVA_INT, mlx5dv_cq$cqe_cnt),
                    completions.get(JAVA_LONG, mlx5dv_cq$dbrec));
        }
    }
}
