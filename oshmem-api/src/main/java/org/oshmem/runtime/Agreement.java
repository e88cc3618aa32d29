package org.oshmem.runtime;

import java.util.List;
import java.util.Set;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.Parameter;
import org.oshmem.runtime.mca.Registry;

/** Compares the settings that must be equal on all PEs. */
final class Agreement {
    private Agreement() {}

    static String sharedSettings(Registry registry) {
        StringBuilder text = new StringBuilder();
        for (Parameter parameter : registry.parameters()) {
            if (parameter.declaration().isSameOnAllPes()) {
                text.append(parameter.name())
                        .append(" = ")
                        .append(parameter.value().toString().replace("; ", "\n" + parameter.name() + " = "))
                        .append('\n');
            }
        }
        return text.toString();
    }

    static void require(Exchange exchange, Registry registry) {
        String mine = sharedSettings(registry);
        // The text itself is gathered only to say what differs: every PE would get every PE's.
        if (Set.copyOf(exchange.allGather(
                                Long.toHexString(mine.chars().asLongStream().reduce(0, Hash::of))))
                        .size()
                == 1) {
            return;
        }
        List<String> all = exchange.allGather(mine);
        for (int pe = 1; pe < all.size(); pe++) {
            if (!all.get(pe).equals(all.getFirst())) {
                throw new McaException(
                        "Settings that must be equal on all PEs differ: PE 0 has " + onlyIn(all.getFirst(), all.get(pe))
                                + ", but PE " + pe + " has " + onlyIn(all.get(pe), all.getFirst()) + ".");
            }
        }
    }

    static List<String> onlyIn(String settings, String others) {
        Set<String> common = Set.copyOf(others.lines().toList());
        return settings.lines().filter(line -> !common.contains(line)).toList();
    }
}
