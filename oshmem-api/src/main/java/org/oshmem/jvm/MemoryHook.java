package org.oshmem.jvm;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Shows a simulation what algorithms do to memory, which they reach without a transport. Only a JVM that is started with
 * {@link #PROPERTY} calls it. In any other the test for that is a constant, which the JIT removes.
 */
public abstract class MemoryHook {
    public static final String PROPERTY = "oshmem.simulation";

    private static @Nullable MemoryHook installed;

    protected MemoryHook() {}

    public static void install(MemoryHook hook) {
        installed = hook;
    }

    public static MemoryHook installed() {
        return requireNonNull(installed);
    }

    /** Before a copy of so many bytes. Returns whether to leave it out. */
    public abstract boolean skipsCopy(long bytes);

    /** Before a flag is set. */
    public abstract void setsFlag(long address);
}
