package org.oshmem.scoll.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Group;

/**
 * Finds out which members of one team share a GPU, before its algorithms are made. The members are on one host, where a
 * GPU is known by its ordinal among the GPUs that a process sees. Only speed depends on the answer: every member reaches
 * all the others' memory, and all get the same answer.
 */
final class GpuCensus implements Candidate.SetUp {
    private final int pretendedGpus;
    private @Nullable Leaders leaders;

    /** With {@code pretendedGpus} above 1, the PEs of each GPU count as dealt round-robin to so many. */
    GpuCensus(int pretendedGpus) {
        this.pretendedGpus = pretendedGpus;
    }

    @Override
    public @Nullable String run(GpuTeam team) {
        Group group = team.group();
        String mine = nameOf(System.getenv("CUDA_VISIBLE_DEVICES"), team.gpu().ordinal()) + " "
                + group.worldPe(group.myPe()) % pretendedGpus;
        List<byte[]> all = team.allGather(mine.getBytes(UTF_8));
        leaders = new Leaders(all.size(), pe -> ByteBuffer.wrap(all.get(pe)));
        return null;
    }

    /** The GPU's entry in the list of visible ones, which is a number among all of the host's or a UUID. */
    static String nameOf(@Nullable String visible, int ordinal) {
        String[] entries = visible == null ? new String[0] : visible.split(",", -1);
        return ordinal < entries.length ? entries[ordinal].strip() : Integer.toString(ordinal);
    }

    Leaders leaders() {
        return requireNonNull(leaders, "the census has not run");
    }
}
