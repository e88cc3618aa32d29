package org.oshmem.runtime.util;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A control group whose limits apply to this process. The two versions of cgroups name their files differently. */
public record Cgroup(Path folder, boolean isVersion2) {
    /**
     * Returns this process's cgroups and their ancestors for a controller, such as {@code cpu}. It reads {@code proc}
     * and {@code sys} under {@code root}. Some of the folders may not exist, since a container sees only a part.
     */
    public static List<Cgroup> ofThisProcess(Path root, String controller) {
        List<Cgroup> all = new ArrayList<>();
        for (String line : KernelFiles.lines(root.resolve("proc/self/cgroup"))) {
            String[] parts = line.split(":", 3);
            boolean isVersion2 = parts.length == 3 && parts[1].isEmpty();
            if (isVersion2
                    || (parts.length == 3 && List.of(parts[1].split(",", -1)).contains(controller))) {
                Path mount = root.resolve("sys/fs/cgroup").resolve(isVersion2 ? "" : controller);
                for (Path folder = Path.of(mount + parts[2]).normalize();
                        folder != null && folder.startsWith(mount);
                        folder = folder.getParent()) {
                    all.add(new Cgroup(folder, isVersion2));
                }
            }
        }
        return all;
    }

    /**
     * A word that is equal for the processes of one host that are in this cgroup. Its path will not do, because each
     * container may see its own as the root.
     */
    public String identity() {
        try {
            return String.valueOf(Files.getAttribute(folder, "unix:ino"));
        } catch (IOException _) {
            return "cgroup";
        }
    }
}
