package org.oshmem.runtime.transport;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spi.Job;
import org.oshmem.spi.Transport;

/** Chooses and opens one PE's transports for a memory space. The lists are in the order of priority. */
final class TransportChoice {
    final List<Transport> transports = new ArrayList<>();
    final List<String> names = new ArrayList<>();

    private final Registry registry;
    private final Job job;
    private final MemorySpace space;

    TransportChoice(Registry registry, Job job, MemorySpace space) {
        this.registry = registry;
        this.job = job;
        this.space = space;
    }

    /**
     * Opens the transports. It throws if no transport reaches some PE; the caller must then close those that were
     * opened.
     */
    void make() {
        List<Registry.Answer<Transport>> answers =
                registry.query(Framework.SPML, (component, settings) -> component.query(job, space, settings));
        String whyNoRoute = "no spml serves it " + answers;
        for (Registry.Answer<Transport> answer : answers) {
            if (!answer.offer().isDeclined() && !isNeedless(answer.component())) {
                try {
                    add(answer.component(), wrapped(answer.offer().take()));
                } catch (ShmemException e) {
                    if (!hasGpu()) {
                        throw e;
                    }
                    whyNoRoute = String.valueOf(e.getMessage());
                }
            }
        }
        int unreached = SpaceTransports.firstUnreached(transports, job.nPes());
        if (unreached >= 0 && hasGpu()) {
            // Kernels may still reach that PE, through a transfer component.
            add("none", new NoRoute(whyNoRoute));
        } else if (unreached >= 0) {
            throw new ShmemException("no spml reaches the " + space + " memory of PE " + unreached + " "
                    + (answers.isEmpty() ? "(none is installed)" : answers));
        }
    }

    private void add(String name, Transport transport) {
        transports.add(transport);
        names.add(name);
    }

    private boolean hasGpu() {
        return space != MemorySpace.HOST && !transports.isEmpty();
    }

    /**
     * Whether to skip a component that is only a last resort: either one transport reaches every PE already, or this is
     * device memory and no transport has provided a GPU. A last resort cannot provide one; it only connects GPUs that
     * another has found.
     */
    private boolean isNeedless(String name) {
        boolean isLastResort = registry.components(Framework.SPML).stream()
                .anyMatch(component -> component.name().equals(name) && component.isLastResort());
        return isLastResort && (oneReachesAll() || (space != MemorySpace.HOST && transports.isEmpty()));
    }

    private boolean oneReachesAll() {
        return transports.stream()
                .anyMatch(transport -> SpaceTransports.firstUnreached(List.of(transport), job.nPes()) < 0);
    }

    private Transport wrapped(Transport transport) {
        Transport outermost = transport;
        for (Registry.Answer<UnaryOperator<Transport>> answer : registry.query(
                        Framework.SPML, (component, settings) -> component.wrap(job, space, settings))
                .reversed()) {
            if (!answer.offer().isDeclined()) {
                outermost = answer.offer().take().apply(outermost);
            }
        }
        return outermost;
    }
}
