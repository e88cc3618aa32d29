package org.oshmem.runtime.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Reads the files of {@code /proc} and {@code /sys}. One that cannot be read counts as empty. It uses no channel, which
 * would be closed if the thread were interrupted.
 */
public final class KernelFiles {
    private KernelFiles() {}

    /** The number after {@code key} at the start of a line; -1 if there is none, as for "max". */
    public static long field(Path file, String key) {
        for (String line : lines(file)) {
            if (line.startsWith(key)) {
                try {
                    return Long.parseLong(
                            line.substring(key.length()).replace("kB", "").strip());
                } catch (NumberFormatException e) {
                    return -1;
                }
            }
        }
        return -1;
    }

    public static List<String> lines(Path file) {
        try (InputStream in = new FileInputStream(file.toFile())) {
            // Most hold one number. readAllBytes would take 16 KiB for each, in each of a thousand threads.
            byte[] bytes = new byte[256];
            int length = 0;
            while ((length += in.readNBytes(bytes, length, bytes.length - length)) == bytes.length) {
                bytes = Arrays.copyOf(bytes, 4 * length);
            }
            return new String(bytes, 0, length, UTF_8).lines().toList();
        } catch (IOException e) {
            return List.of();
        }
    }

    /** Counts the lines of a file that may be too large to hold. */
    public static long countLines(Path file) {
        long count = 0;
        byte[] buffer = new byte[8192];
        try (InputStream in = new FileInputStream(file.toFile())) {
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                for (int i = 0; i < length; i++) {
                    count += buffer[i] == '\n' ? 1 : 0;
                }
            }
            return count;
        } catch (IOException e) {
            return count;
        }
    }
}
