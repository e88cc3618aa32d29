package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.algorithm.TeamControl;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.mca.DeviceHeaders;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.transport.Transports;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.util.Log;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuPort;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transfer;
import org.oshmem.spi.TransferComponent;
import org.oshmem.spi.TransferContext;

/**
 * Chooses the transfer component, through which kernels reach PEs whose memory they do not map. It tries the offers by
 * priority, and takes the first that passes a self-test on every PE. It runs inside a collective call on the world.
 */
final class TransferChoice {
    private record Context(Job job, GpuPort gpu, Spml spml) implements TransferContext {
        @Override
        public Thread startThread(String name, Runnable body) {
            Thread thread = new LibraryThread(name, body);
            thread.setUncaughtExceptionHandler((_, thrown) -> job.failBecauseOf(thrown));
            thread.start();
            return thread;
        }
    }

    private final TeamControl world;
    private final Transports transports;
    private final KernelRoute route;
    private final GpuKernels.Bridge bridge;
    private final SymmetricRegion testRegion;
    private final Context context;

    /** The transfer that is being tried, and in the end the one that was chosen. */
    private @Nullable Transfer transfer;

    private long state;

    TransferChoice(
            TeamControl world,
            Transports transports,
            KernelRoute route,
            GpuKernels.Bridge bridge,
            SymmetricRegion testRegion) {
        this.route = route;
        this.world = world;
        this.transports = transports;
        this.bridge = bridge;
        this.testRegion = testRegion;
        this.context = new Context(transports, bridge, new Router(transports.openContext(), world.members()));
    }

    /** Chooses a transfer, makes kernels use it, and returns its component's name. */
    String make(Registry registry, DeviceHeaders headers) {
        List<String> reasons = new ArrayList<>();
        List<Registry.Answer<Function<TransferContext, Transfer>>> answers =
                registry.query(Framework.TRANSFER, TransferComponent::query);
        List<String> offered = answers.stream()
                .filter(answer -> !answer.offer().isDeclined())
                .map(Registry.Answer::component)
                .toList();
        String unloaded = onEveryPe(() -> bridge.load(headers.keeping(offered).files()));
        if (unloaded != null) {
            throw new McaException("the self-test of transfers cannot be loaded on " + unloaded);
        }
        for (Registry.Answer<Function<TransferContext, Transfer>> answer : answers) {
            String problem = answer.offer().isDeclined()
                    ? null
                    : attempt(answer.component(), answer.offer().take());
            if (!answer.offer().isDeclined() && problem == null) {
                if (!reasons.isEmpty() && transports.myPe() == 0) {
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

    /** Opens, connects and tests one transfer. Returns null if it works on every PE, and otherwise the reason. */
    private @Nullable String attempt(String name, Function<TransferContext, Transfer> opener) {

        String problem = onEveryPe(() -> {
            transfer = opener.apply(context);
            route.use(transfer);
        });
        if (problem == null) {
            Transfer opened = requireNonNull(transfer);
            Region host = transports
                    .get(MemorySpace.HOST)
                    .createRegion(world, ByteSizes.roundUp(Math.max(1, opened.hostBytes()), ByteSizes.PAGE));
            List<byte[]> addresses = world.allGather(opened.address());
            problem = onEveryPe(() -> {
                state = opened.connect(addresses, host);
                bridge.write(state, DeviceHeaders.tagOf(name));
            });
        }
        if (problem == null) {
            problem = route.register(world, world.members().worldPes(), testRegion);
        }
        if (problem == null) {
            problem = world.firstProblem(bridge.test(state, testRegion));
        }
        if (problem != null) {
            route.use(null);
            // Closing a transfer may wait for all kernels of the process, so no PE may start the next test before all
            // have closed it.
            world.barrier();
        }
        return problem;
    }

    private @Nullable String onEveryPe(Runnable step) {
        return world.firstProblem(SetupGather.problemOf(step));
    }
}
