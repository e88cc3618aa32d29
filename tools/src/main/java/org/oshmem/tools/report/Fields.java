package org.oshmem.tools.report;

import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/**
 * The scalar fields of one JSON object. Each getter checks its field's type and range. One instance is reused for all
 * records.
 */
final class Fields {
    private static final int MAX_FIELDS = 64;

    /** Three years, in microseconds. */
    private static final double MAX_MICROS = 1e14;

    private final String[] names = new String[MAX_FIELDS];
    private final Object[] values = new Object[MAX_FIELDS];
    private final Function<String, ShmemException> refusal;
    private int count;

    Fields(Function<String, ShmemException> refusal) {
        this.refusal = refusal;
    }

    void clear() {
        count = 0;
    }

    /** {@code value} is a Long, Double, Boolean or String. */
    void put(String name, Object value) {
        if (count == MAX_FIELDS) {
            throw refusal.apply("an object has more than " + MAX_FIELDS + " fields");
        }
        names[count] = name;
        values[count++] = value;
    }

    private @Nullable Object get(String name) {
        for (int i = 0; i < count; i++) {
            if (names[i].equals(name)) {
                return values[i];
            }
        }
        return null;
    }

    boolean has(String name) {
        return get(name) != null;
    }

    boolean isTrue(String name) {
        return Objects.equals(get(name), true);
    }

    /** A string field, or "" if it is missing. */
    String text(String name) {
        return switch (get(name)) {
            case null -> "";
            case String text -> text;
            default -> throw wrong(name, "text");
        };
    }

    long whole(String name) {
        if (get(name) instanceof Long number) {
            return number;
        }
        throw wrong(name, "a whole number");
    }

    long whole(String name, long min, long max) {
        if (get(name) instanceof Long number && number >= min && number <= max) {
            return number;
        }
        throw wrong(name, "a whole number from " + min + " to " + max);
    }

    /** A non-negative count, as a double so that sums cannot overflow. They are exact up to 2^53. */
    double amount(String name) {
        return (double) whole(name, 0, Long.MAX_VALUE);
    }

    int pe(String name, int nPes) {
        return (int) whole(name, 0, nPes - 1L);
    }

    double micros(String name) {
        if (get(name) instanceof Number number && number.doubleValue() >= 0 && number.doubleValue() <= MAX_MICROS) {
            return number.doubleValue();
        }
        throw wrong(name, "from 0 to 1e14 microseconds");
    }

    private ShmemException wrong(String name, String wanted) {
        Object found = get(name);
        return refusal.apply("\"" + name + "\" is "
                + (found == null ? "missing" : found instanceof String ? "text" : found) + "; it must be " + wanted);
    }
}
