package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuPort;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transfer;
import org.oshmem.spi.TransferComponent;
import org.oshmem.spi.TransferContext;

/** Finds the best transfer that works on every PE. Inside a collective call on the world. */
final class TransferChoice {
    private record Context(Job job, GpuPort gpu, Spml spml) implements TransferContext {
        @Override
        public Thread startThread(String name, Runnable body) {
            Thread thread = new LibraryThread(name, body);
            thread.start();
            return thread;
        }
    }

    private final TeamControl world;
    private final Fabrics fabrics;
    private final GpuKernels.Bridge bridge;
    private final SymmetricRegion testRegion;
    private final Context context;

    /** The one on trial, and then the one that was chosen. */
    private @Nullable Transfer transfer;

    private long state;

    TransferChoice(TeamControl world, Fabrics fabrics, GpuKernels.Bridge bridge, SymmetricRegion testRegion) {
        this.world = world;
        this.fabrics = fabrics;
        this.bridge = bridge;
        this.testRegion = testRegion;
        this.context = new Context(fabrics, bridge, new Router(fabrics.openChannels(), world.members()));
    }

    /** Gives the choice to the device's fabric, and returns its component's name. */
    String make(Registry registry, DeviceHeaders headers) {
        List<String> reasons = new ArrayList<>();
        String unloaded = onEveryPe(() -> bridge.load(headers.files()));
        if (unloaded != null) {
            throw new McaException("the self-test of transfers cannot be loaded on " + unloaded);
        }
        List<Registry.Answer<Function<TransferContext, Transfer>>> answers =
                registry.query(Framework.TRANSFER, TransferComponent::query);
        for (Registry.Answer<Function<TransferContext, Transfer>> answer : answers) {
            String problem = answer.offer().isDeclined()
                    ? null
                    : attempt(answer.component(), answer.offer().take());
            if (!answer.offer().isDeclined() && problem == null) {
                if (!reasons.isEmpty() && fabrics.myPe() == 0) {
                    Log.warn("Kernels use the transfer " + answer.component() + ", because "
                            + String.join("; ", reasons) + ".");
                }
                bridge.use(state);
                return answer.component();
            }
            reasons.add(problem == null ? answer.toString() : answer.component() + " failed on " + problem);
        }
        throw new McaException("no transfer lets kernels reach the PEs that they do not map "
                + (answers.isEmpty() ? "(none is installed)" : reasons));
    }

    /** Returns why it cannot be used, or null. */
    private @Nullable String attempt(String name, Function<TransferContext, Transfer> opener) {
        Fabric device = fabrics.get(MemorySpace.DEVICE);
        String problem = onEveryPe(() -> {
            transfer = opener.apply(context);
            device.setTransfer(transfer);
        });
        if (problem == null) {
            Transfer opened = requireNonNull(transfer);
            Region host = fabrics.get(MemorySpace.HOST)
                    .createRegion(world, Bytes.roundUp(Math.max(1, opened.hostBytes()), Heap.PAGE));
            List<byte[]> addresses = world.allGather(opened.address());
            problem = onEveryPe(() -> {
                state = opened.connect(addresses, host);
                bridge.write(state, DeviceHeaders.tagOf(name));
            });
        }
        if (problem == null) {
            problem = device.showToTransfer(world, world.members().worldPes(), testRegion);
        }
        if (problem == null) {
            problem = world.firstProblem(bridge.test(state, testRegion));
        }
        if (problem != null) {
            device.setTransfer(null);
            world.barrier(); // closing may wait for the process's kernels, so none may start yet
        }
        return problem;
    }

    private @Nullable String onEveryPe(Runnable step) {
        return world.firstProblem(Exchange.problemOf(step));
    }
}
