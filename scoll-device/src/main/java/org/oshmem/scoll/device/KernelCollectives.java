package org.oshmem.scoll.device;

import java.util.List;
import java.util.Map;
import org.oshmem.spi.DeviceCode;
import org.oshmem.spml.cuda.compile.KernelSource;

/**
 * The host's side of {@code oshmem_scoll.cuh}: the headers of the collectives inside kernels, and their scratch memory.
 */
record KernelCollectives(String form, long mailboxBytes, long roundsBytes) implements DeviceCode {
    /** In the order of {@code TeamPeers::Form}. */
    static final List<String> FORMS = List.of("auto", "push", "signal");

    /**
     * The least size of a mailbox. Reductions in teams with unmapped members pass through the same memory piece by
     * piece, and tiny pieces would be slow.
     */
    private static final long MIN_CELLS = 64;

    /** What one round moves for each peer. Every team's mailboxes take four times as much for each member. */
    private static final long ROUND_BYTES = 16 << 10;

    @Override
    public Map<String, String> headers() {
        return KernelSource.texts(
                StreamKernels::resource,
                "oshmem_scoll.cuh",
                "oshmem_fold.cuh",
                "oshmem_mailbox.cuh",
                "oshmem_signalled.cuh");
    }

    @Override
    public String marker() {
        return "oshmem_scoll_device_1";
    }

    private long cells() {
        return Math.max(MIN_CELLS, Mailboxes.cellsFor(Math.max(mailboxBytes, Math.min(roundsBytes, ROUND_BYTES))));
    }

    /** The mailboxes, and room for the counters of {@code oshmem_signalled.cuh}. */
    @Override
    public long teamScratchBytes(int nPes) {
        return Mailboxes.bytes(nPes, cells()) + (nPes + 1L) * Long.BYTES;
    }

    @Override
    public long[] teamTuning() {
        return new long[] {FORMS.indexOf(form), cells(), mailboxBytes, roundsBytes};
    }
}
