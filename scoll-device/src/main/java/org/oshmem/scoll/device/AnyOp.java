package org.oshmem.scoll.device;

import java.util.List;
import org.oshmem.Op;

/** How kernels are told a reduction's operation: {@code AnyOp} of {@code stream_call.cuh}. */
public final class AnyOp {
    /** In the order of {@code AnyOp::Code}. */
    static final List<Op> OPS = List.of(
            Op.SUM,
            Op.PROD,
            Op.MIN,
            Op.MAX,
            Op.AVG,
            Op.MIN_UNSIGNED,
            Op.MAX_UNSIGNED,
            Op.AND,
            Op.OR,
            Op.XOR,
            Op.COMPLEX_PROD);

    private AnyOp() {}

    /** The code of the operation, whatever it takes its elements for. */
    public static int codeOf(Op op) {
        return OPS.indexOf(op.plain());
    }
}
