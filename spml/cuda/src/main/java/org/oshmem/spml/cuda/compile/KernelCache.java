package org.oshmem.spml.cuda.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Compiled kernels on disk. Each file is put in place by an atomic rename, and starts with a digest of the rest. So
 * processes can share the folder, and a damaged file is only a cache miss.
 */
public final class KernelCache {
    /** Makes the machine code of a source for a compute capability. */
    public interface Compiler {
        byte[] compile(KernelSource source, int architecture);
    }

    private static final int DIGEST_BYTES = 32;

    /** A lock for each file, so that when PEs are threads, one compiles and the others read its result. */
    private static final Map<Path, Object> LOCKS = new ConcurrentHashMap<>();

    private final @Nullable Path folder;
    private final Compiler compiler;

    private KernelCache(@Nullable Path folder, Compiler compiler) {
        this.folder = folder;
        this.compiler = compiler;
    }

    /** The cache in the folder that {@code setting}, the value of {@code spml_cuda_cache}, asks for. */
    public static KernelCache in(String setting, Compiler compiler) {
        if (!setting.isEmpty()) {
            return new KernelCache(setting.equals("none") ? null : Path.of(setting), compiler);
        }
        String caches = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        Path root = caches.isEmpty() ? Path.of(System.getProperty("user.home", ""), ".cache") : Path.of(caches);
        return new KernelCache(root.isAbsolute() ? root.resolve("oshmem/kernels") : null, compiler);
    }

    public byte[] get(KernelSource source, int architecture) {
        if (folder == null) {
            return compiler.compile(source, architecture);
        }
        byte[] key =
                digest(List.of(architecture, Nvrtc.LANGUAGE, source).toString().getBytes(UTF_8));
        Path file = folder.resolve(HexFormat.of().formatHex(key) + ".cubin");
        synchronized (LOCKS.computeIfAbsent(file, _ -> new Object())) {
            byte[] code = read(file);
            if (code == null) {
                code = compiler.compile(source, architecture);
                write(folder, file, code);
            }
            return code;
        }
    }

    private static byte @Nullable [] read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] digest = in.readNBytes(DIGEST_BYTES);
            byte[] code = in.readAllBytes();
            return Arrays.equals(digest, digest(code)) ? code : null;
        } catch (IOException e) {
            return null;
        }
    }

    private static void write(Path folder, Path file, byte[] code) {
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

    private static byte[] digest(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
