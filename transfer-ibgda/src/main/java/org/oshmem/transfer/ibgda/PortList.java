package org.oshmem.transfer.ibgda;

import java.util.List;
import java.util.stream.Stream;
import org.oshmem.ShmemException;

/** The value of {@code transfer_ibgda_device}: the devices and ports that may be taken, or those that may not. */
record PortList(List<String> entries, boolean excludes) {
    static PortList parse(String text) {
        if (text.isBlank()) {
            return new PortList(List.of(), true);
        }
        boolean excludes = text.strip().startsWith("^");
        List<String> entries = Stream.of(
                        text.strip().substring(excludes ? 1 : 0).split(",", -1))
                .map(String::strip)
                .toList();
        for (String entry : entries) {
            if (!entry.matches("[^\\s:^]+(:[1-9]\\d*)?")) {
                throw new ShmemException("transfer_ibgda_device: \"" + entry
                        + "\" is not a device or a port, such as mlx5_0 or mlx5_0:2");
            }
        }
        return new PortList(entries, excludes);
    }

    /** Whether it may allow a port of that device, which is otherwise not even opened. */
    boolean allows(String device) {
        return excludes
                ? !entries.contains(device)
                : entries.stream().anyMatch(entry -> entry.equals(device) || entry.startsWith(device + ":"));
    }

    boolean allows(String device, int port) {
        return excludes != (entries.contains(device) || entries.contains(device + ":" + port));
    }
}
