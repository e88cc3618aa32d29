package org.oshmem.runtime.mca;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collections;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.oshmem.mca.McaException;

/** Says which jar a component that cannot be loaded came from. {@link ServiceLoader} does not. */
final class BrokenPlugin {
    private BrokenPlugin() {}

    /**
     * Finds the broken component by loading each listed class again, and returns an exception that names it and its
     * jar.
     */
    static McaException explain(Framework<?> framework, ClassLoader loader, Throwable problem) {
        String services = "META-INF/services/" + framework.type().getName();
        try {
            for (URL list : Collections.list(loader.getResources(services))) {
                String jar = list.toString()
                        .replaceFirst("^jar:", "")
                        .replace("!/" + services, "")
                        .replace(services, "");
                for (String className : classNames(list)) {
                    try {
                        Class.forName(className, true, loader)
                                .asSubclass(framework.type())
                                .getConstructor()
                                .newInstance();
                    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
                        // If a static initialiser threw, only the first attempt to load the class has its exception.
                        return failed(
                                framework,
                                className + " in " + jar,
                                problem.getCause() instanceof ExceptionInInitializerError ? problem : e);
                    }
                }
            }
        } catch (IOException e) {
            problem.addSuppressed(e);
        }
        // No listed class failed, so the component is on the module path. There the JDK's message names the module or
        // the class.
        return new McaException(
                "A " + framework.name() + " component failed to load: " + problem
                        + (problem.getCause() == null ? "" : ", caused by " + reason(problem)),
                problem);
    }

    static McaException failed(Framework<?> framework, String origin, Throwable problem) {
        return new McaException(
                "The " + framework.name() + " component " + origin + " failed to load: " + reason(problem), problem);
    }

    private static String reason(Throwable problem) {
        Throwable cause = problem;
        while (cause.getCause() != null && isWrapper(cause)) {
            cause = cause.getCause();
        }
        return cause instanceof NoSuchMethodException
                ? "it has no public constructor without arguments"
                : cause.toString();
    }

    private static boolean isWrapper(Throwable problem) {
        return problem instanceof ServiceConfigurationError
                || problem instanceof InvocationTargetException
                || problem instanceof ExceptionInInitializerError;
    }

    private static List<String> classNames(URL list) throws IOException {
        URLConnection connection = list.openConnection();
        // A cached connection would keep the jar open.
        connection.setUseCaches(false);
        try (InputStream in = connection.getInputStream()) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> line.replaceFirst("#.*", "").strip())
                    .filter(line -> !line.isEmpty())
                    .toList();
        }
    }
}
