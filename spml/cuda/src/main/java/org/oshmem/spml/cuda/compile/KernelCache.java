package org.oshmem.spml.cuda.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/**
 * Gives the compiled code of sources: from disk if it is there, and otherwise from the compiler. Of all the threads and
 * processes that want the same code at the same time, one compiles it.
 */
public final class KernelCache {
    /** Makes code that one kind of GPU can load. */
    public interface Compiler {
        /** Everything but the source on which the code depends. */
        String identity();

        byte[] compile(KernelSource source);
    }

    /** The compiler recurses deeply into templates. */
    private static final long STACK_BYTES = 16 << 20;

    private record Request(@Nullable Path folder, String key) {}

    private static final Map<Request, CompletableFuture<byte[]>> UNDER_WAY = new ConcurrentHashMap<>();

    /** A process claims only as many sources as it has CPUs for, which leaves the rest to the others on its host. */
    private static final Semaphore CPUS = new Semaphore(Runtime.getRuntime().availableProcessors());

    private final @Nullable Path folder;
    private final Compiler compiler;
    private final IdentityHashMap<KernelSource, CompletableFuture<byte[]>> started = new IdentityHashMap<>();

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

    /** Begins to get these on threads of their own. {@link #get} of the same objects then waits for the results. */
    public synchronized void start(List<KernelSource> sources) {
        for (KernelSource source : sources) {
            started.computeIfAbsent(source, _ -> {
                CompletableFuture<byte[]> code = new CompletableFuture<>();
                Thread.ofPlatform()
                        .name("oshmem-compile-" + source.name())
                        .daemon()
                        .stackSize(STACK_BYTES)
                        .start(() -> complete(code, () -> getOnce(source)));
                return code;
            });
        }
    }

    public byte[] get(KernelSource source) {
        CompletableFuture<byte[]> code;
        synchronized (this) {
            code = started.get(source);
        }
        return code != null ? await(code) : getOnce(source);
    }

    /** Waits for the threads of {@link #start}. A JVM that exits while the compiler runs may crash in it. */
    public void close() {
        CompletableFuture<?>[] all;
        synchronized (this) {
            all = started.values().toArray(CompletableFuture<?>[]::new);
        }
        var _ = CompletableFuture.allOf(all).exceptionally(_ -> null).join();
    }

    private byte[] getOnce(KernelSource source) {
        byte[] digest =
                CacheFile.digest(List.of(compiler.identity(), source).toString().getBytes(UTF_8));
        Request request = new Request(folder, HexFormat.of().formatHex(digest));
        CompletableFuture<byte[]> mine = new CompletableFuture<>();
        CompletableFuture<byte[]> earlier = UNDER_WAY.putIfAbsent(request, mine);
        if (earlier != null) {
            return await(earlier);
        }
        try {
            complete(
                    mine,
                    () -> folder == null
                            ? compiler.compile(source)
                            : fetch(new CacheFile(folder, request.key()), source));
        } finally {
            UNDER_WAY.remove(request);
        }
        return await(mine);
    }

    private byte[] fetch(CacheFile file, KernelSource source) {
        byte[] code = file.read();
        if (code != null) {
            return code;
        }
        CPUS.acquireUninterruptibly();
        try (CacheFile.Claim claim = file.claim()) {
            if (claim != null) {
                return readOrCompile(file, source);
            }
        } finally {
            CPUS.release();
        }
        file.awaitUnclaimed();
        return readOrCompile(file, source);
    }

    private byte[] readOrCompile(CacheFile file, KernelSource source) {
        byte[] code = file.read();
        if (code == null) {
            code = compiler.compile(source);
            file.write(code);
        }
        return code;
    }

    private static void complete(CompletableFuture<byte[]> code, Supplier<byte[]> work) {
        try {
            code.complete(work.get());
        } catch (RuntimeException | Error e) {
            code.completeExceptionally(e);
        }
    }

    private static byte[] await(CompletableFuture<byte[]> code) {
        try {
            return code.join().clone(); // a program may change what it gets
        } catch (CompletionException e) {
            // Each PE that waited gets an exception of its own.
            throw switch (e.getCause()) {
                case ShmemException cause -> new ShmemException(String.valueOf(cause.getMessage()), cause);
                case Error cause -> throw cause;
                case null, default -> e;
            };
        }
    }
}
