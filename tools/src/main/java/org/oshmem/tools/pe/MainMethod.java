package org.oshmem.tools.pe;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/** A class's main method, in any of the forms that {@code java} runs: static or not, with arguments or without. */
public final class MainMethod {
    private final Class<?> type;
    private final Method method;

    private MainMethod(Class<?> type, Method method) {
        this.type = type;
        this.method = method;
    }

    /** Finds the main method, or throws {@link ShmemException} if the class is missing or has none. */
    public static MainMethod of(String className, ClassLoader loader) {
        try {
            Class<?> type = Class.forName(className, false, loader);
            Method method = find(type, String[].class);
            method = method != null ? method : find(type);
            if (method == null) {
                throw new ShmemException(className + " has no method void main() or void main(String[] args).");
            }
            return new MainMethod(type, method);
        } catch (ClassNotFoundException e) {
            throw new ShmemException(
                    className + " is not a .java file, a .jar file or a class on the class path (-cp).", e);
        } catch (LinkageError e) {
            throw new ShmemException(className + " cannot be loaded: " + e, e);
        }
    }

    public static boolean isDeclaredBy(String className, ClassLoader loader) {
        try {
            of(className, loader);
            return true;
        } catch (ShmemException e) {
            return false;
        }
    }

    private static @Nullable Method find(Class<?> type, Class<?>... parameters) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            methods.addAll(List.of(owner.getDeclaredMethods()));
        }
        methods.addAll(List.of(type.getMethods())); // includes default methods of interfaces
        for (Method method : methods) {
            if (method.getName().equals("main")
                    && method.getReturnType() == void.class
                    && !Modifier.isPrivate(method.getModifiers())
                    && Arrays.equals(method.getParameterTypes(), parameters)) {
                return method;
            }
        }
        return null;
    }

    /** Throws whatever the program throws. */
    void run(List<String> arguments) throws Throwable {
        try {
            Object instance = null;
            if (!Modifier.isStatic(method.getModifiers())) {
                Constructor<?> constructor = type.getDeclaredConstructor();
                constructor.setAccessible(true);
                instance = constructor.newInstance();
            }
            method.setAccessible(true);
            method.invoke(
                    instance,
                    method.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments.toArray(new String[0])});
        } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
