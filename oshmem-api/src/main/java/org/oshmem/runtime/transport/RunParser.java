package org.oshmem.runtime.transport;

import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Parses what PEs have sent, but only once for each run of equal messages. PEs that are threads mostly send the same,
 * and a thousand of them would otherwise hold a million copies.
 */
final class RunParser<T> implements Function<byte[], T> {
    private final Function<byte[], T> parser;
    private byte[] latest = {};
    private @Nullable T parsed;

    RunParser(Function<byte[], T> parser) {
        this.parser = parser;
    }

    @Override
    public T apply(byte[] bytes) {
        if (parsed == null || !Arrays.equals(bytes, latest)) {
            parsed = parser.apply(bytes);
            latest = bytes;
        }
        return parsed;
    }
}
