package org.oshmem.scoll.nccl;

import org.oshmem.ElementType;
import org.oshmem.Op;

/**
 * Which reductions NCCL does our way, and its names for them. It has no 16-bit integers and no bitwise or complex
 * operations. It rounds halves at each step, its averages overflow, and its floating-point minimum and maximum skip NaNs.
 */
final class Arithmetic {
    static final int NONE = -1;

    private Arithmetic() {}

    static boolean isFloating(ElementType<?> type) {
        return type == ElementType.FLOAT || type == ElementType.DOUBLE;
    }

    /** Returns the {@code ncclRedOp_t}, or {@link #NONE}. Halves are shorts too. */
    static int opOf(Op op, ElementType<?> type) {
        if (type == ElementType.SHORT) {
            return NONE;
        }
        if (op == Op.SUM || op == Op.PROD) {
            return op == Op.SUM ? Nccl.SUM : Nccl.PROD;
        }
        if (isFloating(type)) {
            return NONE;
        }
        return op == Op.MIN || op == Op.MIN_UNSIGNED
                ? Nccl.MIN
                : op == Op.MAX || op == Op.MAX_UNSIGNED ? Nccl.MAX : NONE;
    }

    /** Returns the {@code ncclDataType_t} for a reduction that has an {@link #opOf}. */
    static int typeOf(Op op, ElementType<?> type) {
        if (isFloating(type)) {
            return type == ElementType.FLOAT ? Nccl.FLOAT32 : Nccl.FLOAT64;
        }
        boolean isSigned = op == Op.MIN || op == Op.MAX;
        return switch (type.bytes()) {
            case 1 -> isSigned ? Nccl.INT8 : Nccl.UINT8;
            case 4 -> isSigned ? Nccl.INT32 : Nccl.UINT32;
            default -> isSigned ? Nccl.INT64 : Nccl.UINT64;
        };
    }
}
