package org.oshmem.transfer.proxy;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.Region;
import org.oshmem.spi.TransferContext;

/**
 * The buffers in symmetric host memory through which the pieces of bulk requests pass. A piece's buffer belongs to the
 * PE that made the request, so their number does not grow with the job. They are registered with the GPU, and so are
 * those of the PEs whose host memory this one maps: between such PEs no CPU touches the data.
 */
final class Bounces {
    /** One of this PE's own buffers, and the piece that is passing through it. */
    static final class Piece {
        final int buffer;
        final long address;

        /** From the start of its request. */
        long offset;

        /** Its address in the kernel's memory. */
        long local;

        long bytes;
        boolean isGet;
        boolean isOnHost;
        boolean isLast;

        private Piece(int buffer, long address) {
            this.buffer = buffer;
            this.address = address;
        }
    }

    private final Layout layout;
    private final long[] hostAddresses;

    /** A stack, so that light traffic stays in few buffers, and in the cache. */
    private final Deque<Piece> free = new ArrayDeque<>();

    Bounces(Layout layout, TransferContext context, Region host) {
        this.layout = layout;
        this.hostAddresses = new long[layout.nPes()];
        register(context, host.address(), Layout.OWN_BOUNCES + Layout.SERVING_BOUNCES);
        for (int pe = 0; pe < layout.nPes(); pe++) {
            boolean isMe = pe == context.job().myPe();
            MemorySegment mapped = isMe ? host.segment() : context.spml().mapped(host, pe);
            hostAddresses[pe] = mapped == null ? 0 : mapped.address();
            // A thread's memory has one address in the process, and its owner registers it.
            if (mapped != null && !isMe && !context.job().isOneJvm()) {
                register(context, mapped.address(), Layout.OWN_BOUNCES);
            }
        }
        for (int buffer = 0; buffer < Layout.OWN_BOUNCES; buffer++) {
            free.add(new Piece(buffer, host.address() + layout.bounce(buffer)));
        }
    }

    private void register(TransferContext context, long hostAddress, int buffers) {
        try {
            var _ = context.gpu().map(hostAddress + layout.bounce(0), (long) buffers * layout.pieceBytes(), false);
        } catch (ShmemException _) {
            // The driver copies unregistered memory too, only more slowly.
        }
    }

    /** Returns null if all are in use. */
    @Nullable
    Piece borrow() {
        return free.poll();
    }

    void giveBack(Piece piece) {
        free.push(piece);
    }

    boolean maps(int pe) {
        return hostAddresses[pe] != 0;
    }

    /** The address here of a buffer of a PE that this one {@link #maps}. */
    long address(int pe, int buffer) {
        return hostAddresses[pe] + layout.bounce(buffer);
    }
}
