package org.oshmem.runtime.reduce;

import static java.util.Objects.requireNonNull;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.spi.Accumulator;

/** Makes a team's accumulators and keeps the latest few, so that a loop of reductions allocates nothing. */
public final class Accumulators {
    /** The operations as an enum, since a switch cannot use {@link Op}. Each has the name of its {@code Op}. */
    enum Kind {
        SUM(Op.SUM),
        PROD(Op.PROD),
        MIN(Op.MIN),
        MAX(Op.MAX),
        AVG(Op.SUM),
        MIN_UNSIGNED(Op.MIN_UNSIGNED),
        MAX_UNSIGNED(Op.MAX_UNSIGNED),
        AND(Op.AND),
        OR(Op.OR),
        XOR(Op.XOR),
        COMPLEX_PROD(Op.COMPLEX_PROD);

        @SuppressWarnings("ImmutableEnumChecker") // an Op never changes
        final Op partialOp;

        Kind(Op partialOp) {
            this.partialOp = partialOp;
        }
    }

    private final int nPes;
    private final @Nullable UnaryOperator<Accumulator> replacer;
    // The cache: three parallel arrays, in which a new entry replaces the oldest.
    private final @Nullable Op[] ops = new Op[8];
    private final @Nullable ElementType<?>[] types = new ElementType<?>[ops.length];
    private final @Nullable Accumulator[] recent = new Accumulator[ops.length];
    private int oldest;

    public Accumulators(int nPes) {
        this(nPes, null);
    }

    /** {@code replacer}, if there is one, gives what is used in place of each accumulator. */
    public Accumulators(int nPes, @Nullable UnaryOperator<Accumulator> replacer) {
        this.replacer = replacer;
        this.nPes = nPes;
    }

    /** Others, for a call that is under way at the same time. */
    public Accumulators forSameTeam() {
        return new Accumulators(nPes, replacer);
    }

    /**
     * Checks that the operation suits the type and the count. Returns null if it does, and otherwise the rest of a
     * sentence that starts with the operation's name, such as "takes integers".
     */
    public static @Nullable String whyNot(Op op, ElementType<?> type, long count, boolean isScan) {
        if (op == Op.SUM) {
            return null;
        }
        Op plain = op.plain();
        boolean isHalf = op != plain;
        if (plain instanceof UserOp own) {
            return isHalf ? "does not exist: only the library's operations have that form" : own.whyNot(type, count);
        }
        boolean isFloating = isHalf || type == ElementType.FLOAT || type == ElementType.DOUBLE;
        if (isHalf && type != ElementType.SHORT) {
            return "takes arrays of shorts";
        } else if (plain == Op.AVG && isScan) {
            return "makes no scan";
        } else if (plain == Op.COMPLEX_PROD) {
            return !isFloating
                    ? "takes floats or doubles"
                    : count % 2 == 0 ? null : "takes pairs, so the count must be even";
        }
        boolean takesFloating =
                plain == Op.SUM || plain == Op.PROD || plain == Op.MIN || plain == Op.MAX || plain == Op.AVG;
        return isFloating && !takesFloating ? "takes integers" : null;
    }

    /** Returns the accumulator for a type and an operation that have passed {@link #whyNot}. */
    @OutOfLine
    public Accumulator select(ElementType<?> type, Op op) {
        for (int i = 0; i < ops.length; i++) {
            if (ops[i] == op && types[i] == type) {
                return requireNonNull(recent[i]);
            }
        }
        Accumulator accumulator = replacer == null ? create(type, op) : replacer.apply(create(type, op));
        ops[oldest] = op;
        types[oldest] = type;
        recent[oldest] = accumulator;
        oldest = (oldest + 1) % ops.length;
        return accumulator;
    }

    private Accumulator create(ElementType<?> type, Op op) {
        Kind kind = Kind.valueOf(op.plain().toString());
        if (kind == Kind.AVG) {
            return createAverage(type, op);
        } else if (op != op.plain()) {
            return new HalfAccumulator(kind, nPes, op == op.bf16());
        } else if (type == ElementType.DOUBLE) {
            return new DoubleAccumulator(kind, nPes);
        } else if (type == ElementType.FLOAT) {
            return new FloatAccumulator(kind, nPes);
        } else if (type == ElementType.LONG) {
            return new LongAccumulator(kind, nPes);
        }
        return type == ElementType.INT
                ? new IntAccumulator(kind, nPes)
                : new NarrowAccumulator(kind, nPes, type == ElementType.SHORT);
    }

    /** Takes the narrowest arithmetic in which this team's sum cannot overflow, since members send partial sums. */
    private Accumulator createAverage(ElementType<?> type, Op op) {
        boolean fitsIn32Bits = nPes <= 1 << 16; // for elements of up to 16 bits
        if (op == Op.AVG.fp16()) {
            return new HalfAccumulator(Kind.AVG, nPes, false);
        } else if (op == Op.AVG.bf16()) {
            return fitsIn32Bits
                    ? new Bfloat16Average(nPes)
                    : new FloatAverage(nPes, new HalfAccumulator(Kind.SUM, nPes, true));
        } else if (type == ElementType.DOUBLE) {
            return new DoubleAverage(nPes);
        } else if (type == ElementType.FLOAT) {
            return new FloatAverage(nPes, new FloatAccumulator(Kind.SUM, nPes));
        } else if (type == ElementType.LONG) {
            return new LongAverage(nPes);
        } else if (type == ElementType.INT) {
            return new IntAverage(nPes, new IntAccumulator(Kind.SUM, nPes));
        }
        NarrowAccumulator narrow = new NarrowAccumulator(Kind.AVG, nPes, type == ElementType.SHORT);
        return fitsIn32Bits ? narrow : new IntAverage(nPes, narrow);
    }
}
