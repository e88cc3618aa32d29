package org.oshmem.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spi.DeviceCode;
import org.oshmem.spi.ScollComponent;
import org.oshmem.spi.SpmlComponent;

/** The header that kernels include, composed from the selected transport's part and the selected scoll component's. */
public final class DeviceHeaders {
    private final List<DeviceCode> parts = new ArrayList<>();
    private final @Nullable DeviceCode scoll;
    private final String whyNone;

    public DeviceHeaders(Registry registry) {
        List<Registry.Answer<DeviceCode>> transports = registry.query(Framework.SPML, SpmlComponent::deviceCode);
        DeviceCode base = best(transports);
        this.scoll = base == null ? null : best(registry.query(Framework.SCOLL, ScollComponent::deviceCode));
        this.whyNone = "no spml has a header for kernels " + transports;
        Stream.of(base, scoll).filter(Objects::nonNull).forEach(parts::add);
    }

    private static @Nullable DeviceCode best(List<Registry.Answer<DeviceCode>> answers) {
        return answers.isEmpty() || answers.getFirst().offer().isDeclined()
                ? null
                : answers.getFirst().offer().take();
    }

    /** Each file's text, by its name. */
    public SortedMap<String, String> files() {
        if (parts.isEmpty()) {
            throw new McaException(whyNone);
        }
        SortedMap<String, String> files = new TreeMap<>();
        parts.forEach(part -> files.putAll(part.headers()));
        return files;
    }

    List<String> markers() {
        return parts.stream().map(DeviceCode::marker).toList();
    }

    long teamScratchBytes(int nPes) {
        return scoll == null ? 0 : scoll.teamScratchBytes(nPes);
    }

    long[] teamTuning() {
        return scoll == null ? new long[0] : scoll.teamTuning();
    }
}
