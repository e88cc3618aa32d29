package org.oshmem.tools.bench;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.UUID;
import org.oshmem.ShmemException;

/** Replaces a file atomically, so that a crash leaves either the old contents or the new. */
public final class WholeFile {
    private WholeFile() {}

    /** Throws now if {@link #write} would. */
    public static void checkWritable(Path file) {
        try {
            Path real = real(file);
            if (Files.exists(real) && !(Files.isRegularFile(real) && Files.isWritable(real))) {
                throw new ShmemException(file + " is not a plain file that can be written.");
            }
            Files.delete(draftOf(real));
        } catch (IOException e) {
            throw failed(file, e);
        }
    }

    public static void write(Path file, String text) {
        try {
            Path real = real(file);
            Path draft = draftOf(real);
            try {
                Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
                if (Files.exists(real)) {
                    Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(real));
                }
                Files.move(draft, real, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            System.out.print(text); // so that minutes of measurements are not lost
            throw failed(file, e);
        }
    }

    /** Whether writing one would replace the other. */
    static boolean isSame(Path a, Path b) {
        try {
            if (Files.exists(a) && Files.exists(b)) {
                return Files.isSameFile(a, b);
            }
            return Objects.equals(a.getFileName(), b.getFileName())
                    && Files.isSameFile(a.resolveSibling("."), b.resolveSibling("."));
        } catch (IOException _) {
            return false; // a folder is missing, which checkWritable reports
        }
    }

    /** Resolves symbolic links, so that the link's target is replaced and not the link. */
    private static Path real(Path file) throws IOException {
        return Files.exists(file) ? file.toRealPath() : file;
    }

    private static Path draftOf(Path file) throws IOException {
        return Files.createFile(file.resolveSibling(".oshmem-" + UUID.randomUUID()));
    }

    private static ShmemException failed(Path file, IOException e) {
        String why = e instanceof NoSuchFileException
                ? "its folder does not exist"
                : e instanceof AccessDeniedException ? "permission denied" : e.toString();
        return new ShmemException("cannot write " + file + ": " + why + ".", e);
    }
}
