package org.oshmem.spml.cuda.stream;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.oshmem.ShmemException;
import org.oshmem.spi.Region;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;
import org.oshmem.spml.cuda.driver.GraphGate;

/**
 * Registers regions of the host's heap with the driver, so that the GPU copies to and from them without staging.
 * Registering and unregistering may wait for running kernels, so both happen only inside the {@link GraphGate} of every GPU in use.
 */
final class HostPins {
    private enum State {
        UNPINNED,
        PINNED,
        /** The driver has refused the region, or it has been freed. */
        NEVER
    }

    private final class Pin implements Region.Borrower {
        final Region region;
        final long address;
        final Runnable registration = this::register;
        volatile State state = State.UNPINNED;
        long stagedBytes;

        Pin(Region region) {
            this.region = region;
            this.address = region.address();
        }

        synchronized void register() {
            if (state == State.UNPINNED) {
                int status = Driver.cuMemHostRegister_v2(address, region.size(), 0);
                state = status == Driver.CUDA_SUCCESS ? State.PINNED : State.NEVER;
            }
        }

        synchronized void unregister() {
            if (state == State.PINNED) {
                context.makeCurrent();
                // It fails only if an error has destroyed the context, and the registration with it.
                var _ = Driver.cuMemHostUnregister(address);
            }
            state = State.NEVER;
        }

        @Override
        public void recall(Runnable giveBack) {
            pins.remove(region);
            if (!keepIfPinned()) {
                giveBack.run();
                return;
            }
            recalled.add(() -> {
                unregister();
                giveBack.run();
            });
            try {
                giveBackIfQuiet();
            } catch (ShmemException _) {
                // The GPU has failed, which its next use reports. Closing it gives the memory back.
            }
        }

        private synchronized boolean keepIfPinned() {
            state = state == State.PINNED ? state : State.NEVER;
            return state == State.PINNED;
        }
    }

    private final CudaContext context;
    private final Map<Region, Pin> pins = new ConcurrentHashMap<>();

    /** For each region that was freed while kernels ran, what unregisters it and lets its memory go. */
    private final Set<Runnable> recalled = ConcurrentHashMap.newKeySet();

    private final Runnable givingBack = this::giveBack;

    HostPins(CudaContext context) {
        this.context = context;
    }

    /**
     * Whether a copy of so many bytes can use the region directly. Registering takes about as long as staging the whole
     * region, so it is done once that many bytes have been staged. For one thread at a time.
     */
    boolean admits(Region region, long bytes) {
        Pin pin = pins.get(region);
        if (pin == null) {
            pin = new Pin(region);
            if (!region.lend(pin)) {
                return false;
            }
            pins.put(region, pin);
        }
        if (pin.state == State.UNPINNED && (pin.stagedBytes += bytes) > region.size()) {
            ifQuiet(pin.registration);
        }
        giveBackIfQuiet();
        return pin.state == State.PINNED;
    }

    private void ifQuiet(Runnable step) {
        context.gpus.ifAllQuiet(() -> {
            context.makeCurrent();
            step.run();
        });
    }

    private void giveBackIfQuiet() {
        if (!recalled.isEmpty()) {
            ifQuiet(givingBack);
        }
    }

    private void giveBack() {
        for (Runnable step : List.copyOf(recalled)) {
            if (recalled.remove(step)) {
                step.run();
            }
        }
    }

    /** Like freeing GPU memory, this may wait for running kernels. */
    void close() {
        pins.values().forEach(Pin::unregister);
        giveBack();
    }
}
