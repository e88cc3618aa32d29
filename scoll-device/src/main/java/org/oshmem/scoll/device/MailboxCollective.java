package org.oshmem.scoll.device;

import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;

/** The host's half of {@code stream_mailbox.cuh}: one block, with a thread for each cell that it sends. */
final class MailboxCollective implements Algorithm {
    private static final int WARP = 32;

    private final StreamKernels kernels;

    /** Mailboxes can only be awaited in a kernel. */
    private final @Nullable Algorithm inStream;

    MailboxCollective(StreamKernels kernels) {
        this.kernels = kernels;
        this.inStream =
                kernels.gpu.waitsInStreams() || kernels.group.nPes() == 1 ? new DirectCollective(kernels) : null;
    }

    @Override
    public void run(Call call) {
        if (inStream != null) {
            inStream.run(call);
            return;
        }
        kernels.describe(call);
        if (kernels.collective != Collective.BARRIER) {
            kernels.set(StreamKernels.OWN_DEST, kernels.dest(call, kernels.group.myPe()));
            kernels.set(StreamKernels.OWN_SOURCE, kernels.source(call, kernels.group.myPe()));
        }
        long cells = Mailboxes.cellsFor(call.bytes()) * kernels.group.nPes();
        kernels.launchMailbox(call, (int) Math.min(StreamKernels.MAX_THREADS, Math.ceilDiv(cells, WARP) * WARP));
    }
}
