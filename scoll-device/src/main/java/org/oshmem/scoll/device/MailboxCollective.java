package org.oshmem.scoll.device;

import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;

/** The host's side of {@code stream_mailbox.cuh}. It launches one block, with a thread for each cell to send. */
final class MailboxCollective implements Algorithm {
    private static final int WARP = 32;

    private final StreamKernels kernels;

    /** Runs instead if streams do the waiting, since only a kernel can wait on a mailbox; also in a team of one. */
    private final @Nullable Algorithm fallback;

    MailboxCollective(StreamKernels kernels, Leaders leaders) {
        this.kernels = kernels;
        boolean hasMailboxes = !kernels.gpu.waitsInStreams() && kernels.group.nPes() > 1;
        this.fallback = hasMailboxes ? null : new DirectCollective(kernels, leaders);
    }

    @Override
    public void run(Call call) {
        if (fallback != null) {
            fallback.run(call);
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
