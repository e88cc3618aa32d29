package org.oshmem.spml.cuda.compile;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One source's compiled code on disk. The file is put in place by an atomic rename, and starts with a digest of the rest.
 * So processes can share the folder, and a damaged file is only a cache miss. The claims only save work.
 */
final class CacheFile {
    private static final int DIGEST_BYTES = 32;
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** A process that holds a claim for longer may have been stopped. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** Tells other processes that this one is compiling. The system ends it if the process dies. */
    interface Claim extends AutoCloseable {
        @Override
        void close();
    }

    private final Path folder;
    private final Path file;
    private final Path lock;

    CacheFile(Path folder, String key) {
        this.folder = folder;
        this.file = folder.resolve(key + ".cubin");
        this.lock = folder.resolve(key + ".lock");
    }

    byte @Nullable [] read() {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] digest = in.readNBytes(DIGEST_BYTES);
            byte[] code = in.readAllBytes();
            return Arrays.equals(digest, digest(code)) ? code : null;
        } catch (IOException e) {
            return null;
        }
    }

    void write(byte[] code) {
        try {
            Path draft = Files.createTempFile(Files.createDirectories(folder), "draft", null);
            try {
                Files.write(
                        draft,
                        ByteBuffer.allocate(DIGEST_BYTES + code.length)
                                .put(digest(code))
                                .put(code)
                                .array());
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException _) {
            // A read-only home only means compiling again next time.
        }
    }

    /** Null if another process has the claim. Where the file system has no locks, everyone gets one. */
    @Nullable
    Claim claim() {
        FileChannel channel;
        try {
            Files.createDirectories(folder);
            channel = FileChannel.open(lock, CREATE, WRITE);
        } catch (IOException _) {
            return () -> {};
        }
        try {
            if (channel.tryLock() == null) {
                close(channel);
                return null;
            }
        } catch (IOException | OverlappingFileLockException _) {
            // The claim then keeps no one out.
        }
        return () -> {
            var _ = lock.toFile().delete();
            close(channel);
        };
    }

    void awaitUnclaimed() {
        for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE_NANOS; ) {
            LockSupport.parkNanos(POLL_NANOS);
            try (Claim claim = claim()) {
                if (claim != null) {
                    return;
                }
            }
        }
    }

    private static void close(FileChannel channel) {
        try {
            channel.close();
        } catch (IOException _) {
            // Nothing was written to it.
        }
    }

    static byte[] digest(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
