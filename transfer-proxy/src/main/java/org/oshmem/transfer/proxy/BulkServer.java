package org.oshmem.transfer.proxy;

import java.util.stream.IntStream;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.TransferContext;

/**
 * The target's side of bulk requests. Each piece is a batch of its own, which names a bounce buffer of its sender. The
 * GPU copies straight from or to that buffer if this PE maps it. Otherwise the data pass through a buffer here as well.
 * Pieces are reported in the order in which they were started.
 */
final class BulkServer {
    private static final class Piece {
        final int ownBuffer;
        int sender;
        int sendersBuffer;
        long batch;

        /** What is to be sent to the sender's buffer once the copy is done. */
        long bytesOwed;

        Piece(int ownBuffer) {
            this.ownBuffer = ownBuffer;
        }
    }

    private final Layout layout;
    private final Spml spml;
    private final Region host;
    private final int myPe;
    private final Bounces bounces;
    private final BounceCopies copies;
    private final Piece[] pieces = IntStream.range(0, Layout.SERVING_BOUNCES)
            .mapToObj(i -> new Piece(Layout.OWN_BOUNCES + i))
            .toArray(Piece[]::new);
    private final int[] unfinishedBySender;
    private final int[] kindBySender;
    private long started;
    private long finished;

    BulkServer(Layout layout, TransferContext context, Region host, Bounces bounces, BounceCopies copies) {
        this.layout = layout;
        this.spml = context.spml();
        this.host = host;
        this.myPe = context.job().myPe();
        this.bounces = bounces;
        this.copies = copies;
        this.unfinishedBySender = new int[layout.nPes()];
        this.kindBySender = new int[layout.nPes()];
    }

    boolean isWaiting() {
        return started != finished;
    }

    /**
     * Whether a batch that begins with this request can start now. It must not overtake its sender's unfinished pieces,
     * and only pieces of their own kind queue up behind those.
     */
    boolean admits(Request request, int sender) {
        return (unfinishedBySender[sender] == 0 || request.kind == kindBySender[sender])
                && (!request.isBulk() || started - finished < pieces.length);
    }

    /** @param batch the piece's sequence number among the sender's batches */
    void start(Request request, long onGpu, int sender, long batch) {
        Piece piece = pieces[(int) (started++ % pieces.length)];
        boolean isDirect = bounces.maps(sender);
        long onHost = isDirect ? bounces.address(sender, request.buffer) : bounces.address(myPe, piece.ownBuffer);
        piece.sender = sender;
        piece.sendersBuffer = request.buffer;
        piece.batch = batch;
        unfinishedBySender[sender]++;
        kindBySender[sender] = request.kind;
        if (request.kind == Request.BULK_GET) {
            piece.bytesOwed = isDirect ? 0 : request.bytes();
            copies.download(piece.ownBuffer, onHost, onGpu, request.bytes());
            return;
        }
        if (!isDirect) {
            spml.get(
                    host, layout.bounce(piece.ownBuffer), host, layout.bounce(request.buffer), request.bytes(), sender);
        }
        piece.bytesOwed = 0;
        copies.upload(piece.ownBuffer, onGpu, onHost, request.bytes());
    }

    /** Tells the oldest piece's sender if it has been served, and returns whether it has. */
    boolean step() {
        Piece piece = pieces[(int) (finished % pieces.length)];
        if (finished == started || !copies.isDone(piece.ownBuffer)) {
            return false;
        }
        spml.post(
                host,
                layout.bounce(piece.sendersBuffer),
                host,
                layout.bounce(piece.ownBuffer),
                piece.bytesOwed,
                layout.served(myPe),
                piece.batch,
                piece.sender);
        unfinishedBySender[piece.sender]--;
        finished++;
        return true;
    }
}
