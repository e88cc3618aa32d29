package org.oshmem.spml.cuda.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/**
 * CUDA source with the headers that it may include.
 *
 * @param headers each header's text, by the name in its {@code #include}
 */
public record KernelSource(String name, String text, SortedMap<String, String> headers) {
    /** {@code oshmem.cuh} and all that it includes. */
    public static final SortedMap<String, String> HEADERS = Collections.unmodifiableSortedMap(texts(
            file -> ownResource("include/" + file),
            "oshmem.cuh",
            "oshmem_base.cuh",
            "oshmem_cell.cuh",
            "oshmem_context.cuh",
            "oshmem_copy.cuh",
            "oshmem_groups.cuh",
            "oshmem_installed.cuh",
            "oshmem_move.cuh",
            "oshmem_ops.cuh",
            "oshmem_route.cuh",
            "oshmem_scoll.cuh",
            "oshmem_shmem.cuh",
            "oshmem_slots.cuh",
            "oshmem_state.cuh",
            "oshmem_team.cuh",
            "oshmem_transfer.cuh",
            "oshmem_watch.cuh"));

    private static @Nullable InputStream ownResource(String path) {
        return KernelSource.class.getResourceAsStream("/org/oshmem/spml/cuda/" + path);
    }

    /** Reads one of this module's own sources, from its {@code kernels} folder. */
    public static KernelSource builtIn(String name, String... ownHeaders) {
        return read(file -> ownResource("kernels/" + file), name, ownHeaders);
    }

    /** Reads a source and its own headers from resources, and adds the headers of this module. */
    public static KernelSource read(
            Function<String, @Nullable InputStream> resources, String name, String... ownHeaders) {
        SortedMap<String, String> headers = new TreeMap<>(HEADERS);
        headers.putAll(texts(resources, ownHeaders));
        return new KernelSource(name, text(name, resources.apply(name)), Collections.unmodifiableSortedMap(headers));
    }

    /** The same source, with a macro defined before it. Its lines keep their numbers. */
    public KernelSource defining(String macro) {
        return new KernelSource(name, "#define " + macro + "\n#line 1\n" + text, headers);
    }

    /** Each resource's text, by its name. */
    public static SortedMap<String, String> texts(Function<String, @Nullable InputStream> resources, String... names) {
        SortedMap<String, String> texts = new TreeMap<>();
        for (String name : names) {
            texts.put(name, text(name, resources.apply(name)));
        }
        return texts;
    }

    private static String text(String name, @Nullable InputStream resource) {
        if (resource == null) {
            throw new ShmemException("the CUDA source " + name + " is missing from its jar");
        }
        try (resource) {
            return new String(resource.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new ShmemException("cannot read the CUDA source " + name + ": " + e, e);
        }
    }
}
