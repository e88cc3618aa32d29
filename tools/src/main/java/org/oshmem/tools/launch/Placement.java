package org.oshmem.tools.launch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.runtime.util.CpuLists;
import org.oshmem.tools.launch.Topology.Core;
import org.oshmem.tools.pe.Affinity;

/**
 * Where a job's PEs run. A process is started on its PE's NUMA node, so that its JVM's threads and memory are there.
 * The PE's own thread then narrows itself to its core, which leaves the compiler and the collector free to use idle
 * ones.
 */
final class Placement implements AutoCloseable {
    /**
     * Up to this many PEs on cores stay in one node for its latency, as in Open MPI. More get every node's bandwidth.
     */
    private static final int MAX_PACKED = 2;

    private final JobPlan plan;
    private final BitSet allowed;

    /** For each PE; empty if they are not bound. */
    private final List<Core> cores;

    private final @Nullable CoreClaims claims;

    private Placement(JobPlan plan, BitSet allowed, List<Core> cores, @Nullable CoreClaims claims) {
        this.plan = plan;
        this.allowed = allowed;
        this.cores = cores;
        this.claims = claims;
    }

    static Placement of(JobPlan plan) {
        if (plan.binding() == Binding.NONE) {
            return new Placement(plan, new BitSet(), List.of(), null);
        }
        if (!"Linux".equals(System.getProperty("os.name"))) {
            throw new ShmemException("only Linux can bind PEs; use --bind-to none.");
        }
        BitSet allowed = CpuLists.ofThisThread();
        Topology topology = Topology.read(Path.of("/sys/devices/system"), allowed);
        CoreClaims claims = new CoreClaims(CoreClaims.SHARED_FILE);
        return new Placement(plan, allowed, choose(topology, claims, plan.binding(), plan.nPes()), claims);
    }

    /** A core for each PE, in an order that puts neighbours in the same node. */
    static List<Core> choose(Topology topology, CoreClaims claims, Binding binding, int nPes) {
        List<Core> packed = topology.packed();
        List<Core> chosen = new ArrayList<>(
                claims.take(binding == Binding.CORE && nPes <= MAX_PACKED ? packed : topology.spread(), nPes));
        chosen.sort(Comparator.comparingInt(packed::indexOf));
        return chosen;
    }

    /** The CPUs to which each PE of that process must bind its thread; empty if the process's own will do. */
    List<BitSet> cpusOfThreads(int process) {
        List<BitSet> masks = new ArrayList<>();
        if (plan.threads()) {
            cores.forEach(core -> masks.add(plan.binding() == Binding.CORE ? core.cpus() : core.node()));
        } else if (plan.binding() == Binding.CORE) {
            masks.add(cores.get(process).cpus());
        }
        return masks;
    }

    Process start(ProcessBuilder builder, int process) throws IOException {
        if (cores.isEmpty() || plan.threads() || cores.get(process).node().equals(allowed)) {
            return builder.start();
        }
        Affinity.bindThisThread(cores.get(process).node());
        try {
            return builder.start();
        } finally {
            Affinity.bindThisThread(allowed);
        }
    }

    @Override
    public void close() throws IOException {
        if (claims != null) {
            claims.close();
        }
    }
}
