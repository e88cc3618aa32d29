package org.oshmem.spml.sm;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.oshmem.ShmemException;

/** A mapped file. After it is closed, an access from any thread throws instead of crashing the JVM. */
record Mapping(Arena arena, MemorySegment segment) {
    static Mapping of(MemoryFile memory, long start, long bytes) {
        Arena arena = Arena.ofShared();
        boolean interrupted = Thread.interrupted(); // a pending interrupt would close the channel
        try (FileChannel file =
                FileChannel.open(Path.of(memory.path()), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            if (file.size() < start + bytes) {
                throw new IOException("it has " + file.size() + " bytes, not " + bytes);
            }
            return new Mapping(arena, file.map(FileChannel.MapMode.READ_WRITE, start, bytes, arena));
        } catch (IOException e) {
            arena.close();
            // The JDK gives no error number.
            throw new ShmemException("cannot map shared memory: " + requireNonNullElse(Libc.whyNoMoreFiles(), e), e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    void close() {
        arena.close();
    }
}
