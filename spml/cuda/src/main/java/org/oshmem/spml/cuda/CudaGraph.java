package org.oshmem.spml.cuda;

import org.oshmem.spi.Gpu;

/** An executable graph, of so many launches. */
record CudaGraph(CudaContext context, long executable, int launches) implements Gpu.Graph {
    @Override
    public void launch(Gpu.Stream stream) {
        context.makeCurrent();
        Driver.check(Driver.cuGraphLaunch(executable, stream.handle()), "cuGraphLaunch");
        ((CudaStream) stream).enqueued(launches);
    }

    @Override
    public void close() {
        context.graphs.count(-1);
        context.makeCurrent();
        Driver.check(Driver.cuGraphExecDestroy(executable), "cuGraphExecDestroy");
    }
}
