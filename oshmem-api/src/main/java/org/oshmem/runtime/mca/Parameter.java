package org.oshmem.runtime.mca;

import org.jspecify.annotations.Nullable;
import org.oshmem.mca.Param;

/**
 * A declared parameter with its value.
 *
 * @param setting what gave the value, or null for the default
 */
public record Parameter(
        String framework,
        String component,
        String name,
        Param<?> declaration,
        Object value,
        @Nullable Setting setting) {
    /** Where the value came from. */
    public String source() {
        return setting == null ? "default" : setting.source();
    }
}
