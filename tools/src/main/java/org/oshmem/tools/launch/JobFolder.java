package org.oshmem.tools.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.oshmem.tools.pe.Wire;

/**
 * A job's private folder, for its socket and compiled classes. It is deleted when the launcher exits, even on a signal.
 */
public final class JobFolder implements AutoCloseable {
    private final Path path;

    private JobFolder(Path path) {
        this.path = path;
    }

    public static JobFolder create() throws IOException {
        JobFolder folder = new JobFolder(Files.createTempDirectory("oshmem-"));
        Runtime.getRuntime().addShutdownHook(new Thread(folder::close));
        return folder;
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() {
        Wire.deleteJobFolder(path);
    }
}
