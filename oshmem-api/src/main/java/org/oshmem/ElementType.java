package org.oshmem;

/**
 * The type of an array's elements. More types may be added; compare with {@code ==}.
 *
 * @param <T> a marker that lets the compiler tell the types apart; no element is ever boxed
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

    /** The size of one element. */
    public int bytes() {
        return bytes;
    }

    @Override
    public String toString() {
        return name;
    }
}
