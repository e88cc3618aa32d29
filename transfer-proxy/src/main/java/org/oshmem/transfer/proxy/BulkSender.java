package org.oshmem.transfer.proxy;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.oshmem.transfer.proxy.Bounces.Piece;

/** Cuts one lane's bulk requests into pieces, and moves each between the kernel's memory and its bounce buffer. */
final class BulkSender {
    /** One piece is being copied, and the next is enqueued behind it. */
    private static final int MAX_BEGUN = 2;

    private final long pieceBytes;
    private final Places places;
    private final Bounces bounces;
    private final BounceCopies copies;

    /** The current request's pieces that have a buffer, and have not been sent. */
    private final Deque<Piece> begun = new ArrayDeque<>();

    private long bytesBegun;

    BulkSender(Layout layout, Places places, Bounces bounces, BounceCopies copies) {
        this.pieceBytes = layout.pieceBytes();
        this.places = places;
        this.bounces = bounces;
        this.copies = copies;
    }

    /**
     * Returns the request's next piece, or null until that has a buffer and, for a put, its data are in it. Pass the
     * same request until its last piece has been returned.
     */
    @Nullable
    Piece next(Request request) {
        Piece oldest = begun.peek();
        if (oldest != null && copies.isDone(oldest.buffer)) {
            bytesBegun = oldest.isLast ? 0 : bytesBegun;
            return begun.remove();
        }
        Piece piece = bytesBegun < request.bytes() && begun.size() < MAX_BEGUN ? bounces.borrow() : null;
        if (piece != null) {
            begin(piece, request);
        }
        return null;
    }

    private void begin(Piece piece, Request request) {
        piece.offset = bytesBegun;
        piece.local = request.expected + bytesBegun;
        piece.bytes = Math.min(request.bytes() - bytesBegun, pieceBytes);
        piece.isGet = request.kind == Request.BULK_GET;
        piece.isOnHost = request.op == Places.ON_HOST;
        bytesBegun += piece.bytes;
        piece.isLast = bytesBegun == request.bytes();
        begun.add(piece);
        if (!piece.isGet) {
            load(piece);
        }
    }

    private void load(Piece piece) {
        places.checkNotFreed(piece.local);
        if (piece.isOnHost) {
            Cuda.copyOnHost(piece.address, piece.local, piece.bytes);
        } else {
            copies.download(piece.buffer, piece.address, piece.local, piece.bytes);
        }
    }

    boolean isWaiting() {
        return !begun.isEmpty();
    }

    /** Call this once the target has served the piece. */
    void land(Piece piece) {
        if (!piece.isGet) {
            return;
        }
        places.checkNotFreed(piece.local);
        if (piece.isOnHost) {
            Cuda.copyOnHost(piece.local, piece.address, piece.bytes);
        } else {
            copies.upload(piece.buffer, piece.local, piece.address, piece.bytes);
        }
    }

    /** Frees the piece's buffer, or returns false if it has not finished landing. */
    boolean finish(Piece piece) {
        boolean isDone = copies.isDone(piece.buffer);
        if (isDone) {
            bounces.giveBack(piece);
        }
        return isDone;
    }
}
