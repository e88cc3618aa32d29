package org.oshmem.scoll.device.piped;

import java.util.List;
import org.oshmem.Op;
import org.oshmem.spi.Call;

/** How kernels name a reduction's operation and type. */
final class Arithmetic {
    /** The ends of the kernels' names. */
    static final List<String> VARIANTS = List.of("float", "double", "int", "long", "short", "byte", "fp16", "bf16");

    /** In the order of {@code AnyOp::Code}. */
    private static final List<Op> OPS = List.of(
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

    private Arithmetic() {}

    static int codeOf(Op op) {
        return OPS.indexOf(op.plain());
    }

    /** The index in {@link #VARIANTS}. */
    static int variantOf(Call call) {
        Op op = call.op();
        return VARIANTS.indexOf(op == op.plain() ? call.type().toString() : op == op.bf16() ? "bf16" : "fp16");
    }
}
