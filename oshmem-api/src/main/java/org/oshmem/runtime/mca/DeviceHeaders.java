package org.oshmem.runtime.mca;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.mca.McaException;
import org.oshmem.spi.DeviceCode;
import org.oshmem.spi.ScollComponent;
import org.oshmem.spi.SpmlComponent;

/**
 * The header files that kernels include. They are put together from the device code of the best spml component, the
 * best scoll component, and the transfer components.
 */
public final class DeviceHeaders {
    private final List<DeviceCode> parts = new ArrayList<>();
    private final @Nullable DeviceCode scoll;
    private final String whyNone;

    /**
     * The code of all installed transfers, because a kernel that is compiled ahead of time cannot know which one a job
     * will choose.
     */
    private final SortedMap<String, DeviceCode> transfers = new TreeMap<>();

    public DeviceHeaders(Registry registry) {
        List<Registry.Answer<DeviceCode>> transports = registry.query(Framework.SPML, SpmlComponent::deviceCode);
        DeviceCode base = best(transports);
        this.scoll = base == null ? null : best(registry.query(Framework.SCOLL, ScollComponent::deviceCode));
        this.whyNone = "no spml has a header for kernels " + transports;
        Stream.of(base, scoll).filter(Objects::nonNull).forEach(parts::add);
        registry.components(Framework.TRANSFER)
                .forEach(transfer -> transfers.put(transfer.name(), transfer.deviceCode()));
    }

    private DeviceHeaders(DeviceHeaders all, @Nullable String transfer) {
        this.scoll = all.scoll;
        this.whyNone = all.whyNone;
        parts.addAll(all.parts);
        if (transfer != null) {
            transfers.putAll(all.transfers);
            parts.add(requireNonNull(transfers.get(transfer)));
        }
    }

    /**
     * Returns the headers for a job that has chosen that transfer. If it is null, they leave out all transfers' code.
     */
    public DeviceHeaders forJobWith(@Nullable String transfer) {
        return new DeviceHeaders(this, transfer);
    }

    /** Returns the headers without the code of any transfer but those, which makes them quicker to compile. */
    public DeviceHeaders keeping(Collection<String> wanted) {
        DeviceHeaders fewer = new DeviceHeaders(this, null);
        wanted.forEach(name -> fewer.transfers.put(name, requireNonNull(transfers.get(name))));
        return fewer;
    }

    private static @Nullable DeviceCode best(List<Registry.Answer<DeviceCode>> answers) {
        return answers.isEmpty() || answers.getFirst().offer().isDeclined()
                ? null
                : answers.getFirst().offer().take();
    }

    /**
     * Returns the number by which device code recognises the chosen transfer. It depends only on the name, and not on
     * which other transfers are installed.
     */
    public static long tagOf(String transfer) {
        return Integer.toUnsignedLong(transfer.hashCode());
    }

    /** Each file's text, by its name. */
    public SortedMap<String, String> files() {
        if (parts.isEmpty()) {
            throw new McaException(whyNone);
        }
        SortedMap<String, String> files = new TreeMap<>();
        parts.forEach(part -> files.putAll(part.headers()));
        if (!transfers.isEmpty()) {
            StringBuilder includes = new StringBuilder("""
                    #pragma once
                    #ifdef OSHMEM_NO_TRANSFERS
                    #define OSHMEM_EACH_TRANSFER(EACH, CALL)
                    #else
                    """);
            StringBuilder list = new StringBuilder("#define OSHMEM_EACH_TRANSFER(EACH, CALL)");
            transfers.forEach((name, code) -> {
                files.putAll(code.headers());
                includes.append("#include \"oshmem_").append(name).append(".cuh\"\n");
                list.append(" EACH(")
                        .append(name)
                        .append(", ")
                        .append(tagOf(name))
                        .append("u, CALL)");
            });
            files.put(
                    "oshmem_installed.cuh",
                    includes.append(list).append("\n#endif\n").toString());
        }
        return files;
    }

    public List<String> markers() {
        return parts.stream().map(DeviceCode::marker).toList();
    }

    public long teamScratchBytes(int nPes) {
        return scoll == null ? 0 : scoll.teamScratchBytes(nPes);
    }

    public long[] teamTuning() {
        return scoll == null ? new long[0] : scoll.teamTuning();
    }
}
