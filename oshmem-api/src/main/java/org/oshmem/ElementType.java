package org.oshmem;

/**
 * The type of an array's elements. It is not an enum because later releases may add types; compare with {@code ==}.
 *
 * @param <T> the primitive's wrapper class. It only lets the compiler reject a call that mixes two types: no element is
 *     ever boxed.
 */
@SuppressWarnings("UnusedTypeParameter")
public final class ElementType<T> {
    /** {@code byte}. */
    public static final ElementType<Byte> BYTE = new ElementType<>("byte", Byte.BYTES);
    /** {@code short}. */
    public static final ElementType<Short> SHORT = new ElementType<>("short", Short.BYTES);
    /** {@code int}. */
    public static final ElementType<Integer> INT = new ElementType<>("int", Integer.BYTES);
    /** {@code long}. */
    public static final ElementType<Long> LONG = new ElementType<>("long", Long.BYTES);
    /** {@code float}. */
    public static final ElementType<Float> FLOAT = new ElementType<>("float", Float.BYTES);
    /** {@code double}. */
    public static final ElementType<Double> DOUBLE = new ElementType<>("double", Double.BYTES);

    private final String name;
    private final int bytes;

    private ElementType(String name, int bytes) {
        this.name = name;
        this.bytes = bytes;
    }

    /** Returns the size of one element in bytes. */
    public int bytes() {
        return bytes;
    }

    @Override
    public String toString() {
        return name;
    }
}
