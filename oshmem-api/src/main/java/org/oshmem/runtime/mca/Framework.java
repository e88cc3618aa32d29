package org.oshmem.runtime.mca;

import static java.util.Objects.requireNonNull;

import java.security.CodeSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.oshmem.mca.Component;
import org.oshmem.mca.McaException;
import org.oshmem.mca.Param;
import org.oshmem.spi.BootstrapComponent;
import org.oshmem.spi.MonitorComponent;
import org.oshmem.spi.ScollComponent;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.TransferComponent;

/** A kind of component: its name in parameters and its SPI interface. */
public record Framework<C extends Component>(String name, Class<C> type, String purpose) {
    public static final Framework<BootstrapComponent> BOOTSTRAP =
            new Framework<>("bootstrap", BootstrapComponent.class, "wire-up");
    public static final Framework<SpmlComponent> SPML = new Framework<>("spml", SpmlComponent.class, "transports");
    public static final Framework<ScollComponent> SCOLL = new Framework<>("scoll", ScollComponent.class, "collectives");

    public static final Framework<MonitorComponent> MONITOR =
            new Framework<>("monitor", MonitorComponent.class, "watching calls");

    public static final Framework<TransferComponent> TRANSFER =
            new Framework<>("transfer", TransferComponent.class, "kernels' way to the network");
    public static final List<Framework<?>> ALL = List.of(BOOTSTRAP, SPML, SCOLL, TRANSFER, MONITOR);

    /** Finds the components, in the order of their names. */
    List<C> discover() {
        Map<String, C> found = new TreeMap<>();
        ClassLoader own = Framework.class.getClassLoader();
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        discoverWith(own, found);
        if (!Objects.equals(context, own)) {
            discoverWith(context, found);
        }
        return List.copyOf(found.values());
    }

    private void discoverWith(@Nullable ClassLoader loader, Map<String, C> found) {
        try {
            for (C component : ServiceLoader.load(type, loader)) {
                String componentName = checkedName(component);
                C other = found.putIfAbsent(componentName, component);
                if (other != null && other.getClass() != component.getClass()) {
                    throw new McaException("Two " + name + " components are named \"" + componentName + "\": "
                            + origin(other) + " and " + origin(component) + ".");
                }
            }
        } catch (ServiceConfigurationError | LinkageError e) {
            throw BrokenPlugin.explain(this, loader == null ? ClassLoader.getSystemClassLoader() : loader, e);
        }
    }

    /**
     * Checks a component's name and returns it. It also checks the list of parameters, because here an error can still
     * name the class and its jar.
     */
    private String checkedName(C component) {
        String componentName;
        try {
            componentName = requireNonNull(component.name(), "name() returned null");
            Set<String> parameters = new HashSet<>();
            for (Param<?> param : requireNonNull(component.parameters(), "parameters() returned null")) {
                if (!parameters.add(param.name())) {
                    throw new IllegalStateException("parameters() lists " + Spelling.quote(param.name()) + " twice");
                }
            }
        } catch (RuntimeException | LinkageError e) {
            throw BrokenPlugin.failed(this, origin(component), e);
        }
        if (!componentName.matches("[a-z][a-z0-9]*") || componentName.equals("base")) {
            throw new McaException("The " + name + " component " + origin(component) + " is named "
                    + Spelling.quote(componentName) + "; a name is lower-case letters and digits, and not \"base\".");
        }
        return componentName;
    }

    private static String origin(Component component) {
        CodeSource source = component.getClass().getProtectionDomain().getCodeSource();
        return component.getClass().getName() + (source == null ? "" : " in " + source.getLocation());
    }
}
