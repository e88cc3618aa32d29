package org.oshmem.itests.support;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Two hosts, made of network namespaces, under a real mpirun. */
public final class Cluster {
    private Cluster() {}

    public static Run start(String which, int slots, ProcessBuilder job) throws IOException {
        Path prefix = Needs.clusterPrefix(which);
        job.command()
                .addAll(
                        0,
                        List.of(
                                Run.CHECKOUT.resolve("itests/two-hosts").toString(),
                                prefix.resolve("bin/mpirun").toString(),
                                "" + slots));
        job.environment().put("CONDA_PREFIX", prefix.toString());
        return new Run(job);
    }
}
