package org.oshmem.runtime.transport;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder that stands in for the root of the file system, with its {@code proc} and {@code sys}. */
record KernelTree(Path root) {
    void write(String file, Object text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }
}
