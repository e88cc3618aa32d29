package org.oshmem.spml.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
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
    private static final List<String> BASE_HEADERS = List.of("oshmem_base.cuh", "oshmem_copy.cuh");

    /** Reads a source and its own headers from resources, and adds the headers of this module. */
    public static KernelSource read(
            Function<String, @Nullable InputStream> resources, String name, String... ownHeaders) {
        SortedMap<String, String> headers = new TreeMap<>();
        for (String header : BASE_HEADERS) {
            headers.put(header, text(header, KernelSource.class.getResourceAsStream(header)));
        }
        for (String header : ownHeaders) {
            headers.put(header, text(header, resources.apply(header)));
        }
        return new KernelSource(name, text(name, resources.apply(name)), Collections.unmodifiableSortedMap(headers));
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
