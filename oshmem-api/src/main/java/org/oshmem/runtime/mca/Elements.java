package org.oshmem.runtime.mca;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.spi.Collective;

/** A call's type and, if it is a reduction, its operation: what beside its size can decide on its algorithm. */
public record Elements(ElementType<?> type, @Nullable Op op) {
    private static final List<ElementType<?>> TYPES = List.of(
            ElementType.BYTE,
            ElementType.SHORT,
            ElementType.INT,
            ElementType.LONG,
            ElementType.FLOAT,
            ElementType.DOUBLE);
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

    /** As rules name them. A reduction's shorts are {@code fp16} or {@code bf16} if its operation says so. */
    static final List<String> TYPE_NAMES = List.of("byte", "short", "int", "long", "float", "double", "fp16", "bf16");

    /** Those that {@code tune} and {@code bench} time, and that stand for all where the choice depends on none. */
    public static Elements typicalOf(Collective collective) {
        return new Elements(ElementType.DOUBLE, Kinds.reduces(collective) ? Op.SUM : null);
    }

    /** All that a call can have, in the order of {@link #indexOf}. That includes pairs which the API refuses. */
    public static List<Elements> allOf(Collective collective) {
        List<Elements> all = new ArrayList<>();
        if (!Kinds.reduces(collective)) {
            TYPES.forEach(type -> all.add(new Elements(type, null)));
            return all;
        }
        for (Op op : OPS) {
            TYPES.forEach(type -> all.add(new Elements(type, op)));
            all.add(new Elements(ElementType.SHORT, op.fp16()));
            all.add(new Elements(ElementType.SHORT, op.bf16()));
        }
        return all;
    }

    public static int indexOf(ElementType<?> type, @Nullable Op op) {
        return op == null ? TYPES.indexOf(type) : OPS.indexOf(op.plain()) * TYPE_NAMES.size() + typeIndexOf(type, op);
    }

    private static int typeIndexOf(ElementType<?> type, @Nullable Op op) {
        return op == null || op == op.plain() ? TYPES.indexOf(type) : TYPES.size() + (op == op.bf16() ? 1 : 0);
    }

    static List<String> opNames() {
        return OPS.stream().map(Elements::nameOf).toList();
    }

    private static String nameOf(Op op) {
        return op.plain().toString().toLowerCase(Locale.ROOT);
    }

    public String typeName() {
        return TYPE_NAMES.get(typeIndexOf(type, op));
    }

    /** Empty unless the call is a reduction. */
    public String opName() {
        return op == null ? "" : nameOf(op);
    }
}
