package org.oshmem;

/**
 * What a reduction does with two elements. More operations may be added; compare with {@code ==}.
 *
 * <p>Integers wrap round, so the sum, the product and the bitwise operations serve unsigned ones too. For floating
 * types, a NaN makes the minimum and the maximum NaN.
 */
public final class Op {
    /** For all types. On pairs of floats or doubles it is also the complex sum. */
    public static final Op SUM = new Op("SUM");

    /** For all types. */
    public static final Op PROD = new Op("PROD");

    /** For all types; signed. */
    public static final Op MIN = new Op("MIN");

    /** For all types; signed. */
    public static final Op MAX = new Op("MAX");

    /** The sum divided by the number of members. Integers round towards zero. */
    public static final Op AVG = new Op("AVG");

    /** For integers. */
    public static final Op MIN_UNSIGNED = new Op("MIN_UNSIGNED");

    /** For integers. */
    public static final Op MAX_UNSIGNED = new Op("MAX_UNSIGNED");

    /** For integers. */
    public static final Op AND = new Op("AND");

    /** For integers. */
    public static final Op OR = new Op("OR");

    /** For integers. */
    public static final Op XOR = new Op("XOR");

    /** The product of complex numbers, each a pair of floats or doubles with the real part first. Counts are even. */
    public static final Op COMPLEX_PROD = new Op("COMPLEX_PROD");

    private final String name;
    private final Op plain;
    private final Op fp16;
    private final Op bf16;

    private Op(String name) {
        this.name = name;
        this.plain = this;
        this.fp16 = new Op(this, "fp16");
        this.bf16 = new Op(this, "bf16");
    }

    private Op(Op plain, String format) {
        this.name = plain.name + "." + format + "()";
        this.plain = plain;
        this.fp16 = this;
        this.bf16 = this;
    }

    /** This operation on shorts that hold IEEE half-precision numbers. It works in {@code float} and rounds once. */
    public Op fp16() {
        return plain.fp16;
    }

    /** This operation on shorts that hold bfloat16 numbers. It works in {@code float} and rounds once. */
    public Op bf16() {
        return plain.bf16;
    }

    /** This operation without {@link #fp16} or {@link #bf16}. */
    public Op plain() {
        return plain;
    }

    @Override
    public String toString() {
        return name;
    }
}
