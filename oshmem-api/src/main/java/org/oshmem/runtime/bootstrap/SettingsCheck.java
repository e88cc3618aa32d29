package org.oshmem.runtime.bootstrap;

import java.util.List;
import java.util.Set;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.Parameter;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.util.Hash;

/** Compares the settings that must be equal on all PEs. */
public final class SettingsCheck {
    private SettingsCheck() {}

    /**
     * Returns a line for each such parameter, and for each rule, so that a message can show only the lines that differ.
     */
    private static String sharedSettings(Registry registry) {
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

    /** What PEs compare first. Gathering the text sends much more, and is needed only to say what differs. */
    public static String hash(Registry registry) {
        return Long.toHexString(sharedSettings(registry).chars().asLongStream().reduce(0, Hash::of));
    }

    /** Collective. Throws on every PE if two PEs' settings differ. {@code hashes} has every PE's {@link #hash}. */
    public static void require(SetupGather gather, Registry registry, List<String> hashes) {
        if (Set.copyOf(hashes).size() == 1) {
            return;
        }
        List<String> all = gather.allGather(sharedSettings(registry));
        for (int pe = 1; pe < all.size(); pe++) {
            if (!all.get(pe).equals(all.getFirst())) {
                throw new McaException(
                        "Settings that must be equal on all PEs differ: PE 0 has " + onlyIn(all.getFirst(), all.get(pe))
                                + ", but PE " + pe + " has " + onlyIn(all.get(pe), all.getFirst()) + ".");
            }
        }
    }

    /** Refuses a nested init whose settings differ from those that the job runs with. */
    public static void requireSame(Registry running, Registry nested) {
        String outer = sharedSettings(running);
        String inner = sharedSettings(nested);
        if (!outer.equals(inner)) {
            throw new McaException("A nested Shmem.init asks for " + onlyIn(inner, outer) + ", but the job runs with "
                    + onlyIn(outer, inner) + ".");
        }
    }

    private static List<String> onlyIn(String settings, String others) {
        Set<String> common = Set.copyOf(others.lines().toList());
        return settings.lines().filter(line -> !common.contains(line)).toList();
    }
}
