package org.oshmem.runtime.collective;

import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.runtime.reduce.UserOp;
import org.oshmem.runtime.util.Hash;

/** The arguments on which members must agree in a call on any spans or on a scalar. One object serves every call. */
final class DescribedCall {
    // Stand for the count of a call that has none.
    static final long SCALAR = -1;
    static final long UNEQUAL = -2;

    String name = "";
    long hash;

    private ElementType<?> type = ElementType.BYTE;
    private long count;
    private @Nullable Op op;
    private int root;
    private boolean isOnHost;

    void set(String call, ElementType<?> newType, long newCount, @Nullable Op newOp, int newRoot, boolean onHost) {
        if (name != call || type != newType || op != newOp) { // spares a collector's barriers in loops
            name = call;
            type = newType;
            op = newOp;
        }
        count = newCount;
        root = newRoot;
        isOnHost = onHost;
        long operation = newOp == null ? 0 : newOp.toString().hashCode();
        hash = newType.toString().hashCode() * 0xCA5A826395121157L
                + newCount * 0x9FB21C651E98DF25L
                + (newOp instanceof UserOp own ? Hash.of(operation, own.elementsInItem) : operation)
                        * 0xA0761D6478BD642FL
                + (2L * newRoot + (onHost ? 1 : 0)) * 0xE7037ED1A0B428DBL;
    }

    DescribedCall copy() {
        DescribedCall copy = new DescribedCall();
        copy.set(name, type, count, op, root, isOnHost);
        return copy;
    }

    @Override
    public String toString() {
        String data = count == SCALAR
                ? "one " + type
                : (isOnHost ? "" : "device ") + "spans of " + type + "s" + (count == UNEQUAL ? "" : ", count " + count);
        return name + "(" + (op == null ? "" : op + ", ") + data
                + (root == CollectiveCall.NO_ROOT ? "" : ", root " + root) + ")";
    }
}
