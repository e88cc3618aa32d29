package org.oshmem.transfer.proxy;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.TransferContext;
import org.oshmem.spi.Waiter;

/**
 * Runs commands with memory copies alone, which work even when waiting kernels fill the GPU. An atomic is a read
 * followed by a write. That is safe because every atomic on this PE's memory goes through this one proxy thread.
 */
final class Copier {
    private final Gpu.Stream stream;
    private final Uploader uploader;
    private final Waiter waiter;
    private final MemorySegment oldWord;
    private final Request request = new Request();

    /** @param stream the uploader's */
    Copier(TransferContext context, Gpu.Stream stream, Uploader uploader) {
        this.stream = stream;
        this.uploader = uploader;
        this.waiter = context.job().waiter();
        this.oldWord = context.gpu().pinned(Long.BYTES);
    }

    /** Returns when every command has taken effect. */
    void run(Commands commands, MemorySegment answers) {
        uploader.newSeries();
        for (int i = 0; i < commands.count(); i++) {
            commands.read(i, request);
            long onGpu = commands.onGpu(i);
            switch (request.kind) {
                case Request.PUT -> uploader.copy(onGpu, commands.onHost(i), request.bytes());
                case Request.PUT_WORD -> uploader.copy(onGpu, commands.stage(i, request.operand), request.bytes());
                case Request.GET -> stream.copy(commands.onHost(i), onGpu, request.bytes());
                default -> {
                    long old = readWord(onGpu);
                    long updated = request.updated(old);
                    if (updated != old) {
                        uploader.copy(onGpu, commands.stage(i, updated), request.bytes());
                    }
                    if (request.isAnswered()) {
                        answers.set(JAVA_LONG, commands.onHost(i) - answers.address(), old);
                    }
                }
            }
        }
        finish();
    }

    private long readWord(long onGpu) {
        oldWord.set(JAVA_LONG, 0, 0); // so that a narrow word reads as a long
        stream.copy(oldWord.address(), onGpu, request.bytes());
        finish();
        return oldWord.get(JAVA_LONG, 0);
    }

    private void finish() {
        for (long state = Waiter.START; !stream.isIdle(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
    }
}
