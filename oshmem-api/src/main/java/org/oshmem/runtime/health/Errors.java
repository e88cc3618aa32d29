package org.oshmem.runtime.health;

/** Pieces of error messages, kept out of the hot methods so that those stay small enough to inline. */
public final class Errors {
    private Errors() {}

    /** Returns the start of an error message, such as {@code "put on PE 3: "}. */
    public static String at(String call, Health health) {
        return call + " on PE " + health.myPe() + ": ";
    }

    public static IllegalArgumentException badPe(String call, Health health, String role, int pe, int nPes) {
        return new IllegalArgumentException(
                at(call, health) + role + " is " + pe + "; it must be from 0 to " + (nPes - 1));
    }

    public static IllegalArgumentException notOnHost(String call, Health health) {
        return new IllegalArgumentException(
                at(call, health) + "the array is in device memory, but this call takes host arrays");
    }
}
