package org.oshmem.spml.cuda.stream;

import static org.oshmem.spml.cuda.driver.Driver.check;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Waiter;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;

/**
 * Work captured from a stream. Instantiating a CUDA graph is safe only when the {@link GraphGate} allows it; until
 * then, a launch enqueues the recorded steps one by one.
 */
public final class CudaGraph implements Gpu.Graph {
    private static final int RESERVED_GRAPHS = 512;

    private final CudaContext context;
    private final long graph;
    private final Recording recording;
    private long executable;

    /** Takes over the driver's graph. */
    CudaGraph(CudaContext context, long graph, Recording recording) {
        this.context = context;
        this.graph = graph;
        this.recording = recording;
    }

    /**
     * Makes and destroys many graphs, once for each context and before any PE's kernel runs, so that the driver's pools
     * for graphs are large. The driver waits for running kernels when it grows them, and a graph that holds another
     * library's work must be instantiated at once, whatever is running.
     */
    public static void growReserve(CudaContext context, CudaStream stream, Waiter waiter) {
        if (!context.graphs.claimReserve()) {
            return;
        }
        List<CudaGraph> graphs = new ArrayList<>();
        try {
            while (graphs.size() < RESERVED_GRAPHS) {
                graphs.add(stream.capture(() -> IntStream.range(0, 2).forEach(_ -> stream.fill(0, Long.BYTES, 0, 0))));
                graphs.getLast().instantiate(stream);
            }
            for (long state = Waiter.START; !stream.isIdle(); ) {
                state = waiter.idle(state, Waiter.ANY_PE);
            }
        } finally {
            graphs.forEach(CudaGraph::close);
        }
    }

    /**
     * Called when the capture has ended. If the graph holds nodes that another library added, they are not in the
     * recording and cannot be replayed, so the graph is instantiated now even if that may wait.
     */
    void prepare(CudaStream stream) {
        long[] nodes = new long[1];
        check(Driver.cuGraphGetNodes(graph, 0, nodes), "cuGraphGetNodes");
        instantiateIfQuiet(stream);
        if (nodes[0] != recording.nodes()) {
            instantiate(stream);
        }
    }

    private void instantiateIfQuiet(CudaStream stream) {
        if (executable == 0 && stream.isIdle()) {
            context.graphs.ifQuiet(() -> instantiate(stream));
        }
    }

    /** Also uploads the graph, so that a launch has nothing left to allocate. */
    void instantiate(CudaStream stream) {
        if (executable == 0) {
            long[] made = new long[1];
            check(Driver.cuGraphInstantiateWithFlags(made, graph, 0), "cuGraphInstantiate");
            executable = made[0];
            long turn = stream.takeTurn(false);
            try {
                check(Driver.cuGraphUpload(executable, stream.handle()), "cuGraphUpload");
            } finally {
                stream.endTurn(turn);
            }
        }
    }

    @Override
    public void launch(Gpu.Stream target) {
        CudaStream stream = (CudaStream) target;
        context.makeCurrent();
        instantiateIfQuiet(stream);
        if (executable == 0) {
            recording.replay(stream);
            return;
        }
        long turn = stream.beginLaunch(recording.hasKernel());
        try {
            check(Driver.cuGraphLaunch(executable, stream.handle()), "cuGraphLaunch");
        } finally {
            stream.endLaunch(turn);
        }
        stream.enqueued(recording.weight());
    }

    @Override
    public void close() {
        context.makeCurrent();
        if (executable != 0) {
            context.graphs.retire(executable);
        }
        check(Driver.cuGraphDestroy(graph), "cuGraphDestroy");
    }
}
