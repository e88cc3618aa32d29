package org.oshmem.scoll.sm;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;

/**
 * The base of the algorithms that take one exchange through {@link Mailboxes}. Each repeats the three steps in a
 * {@link #run} of its own, where the JIT knows which methods they are.
 */
abstract class MailboxAlgorithm extends NonBlockingAlgorithm {
    final Mailboxes mailboxes;

    MailboxAlgorithm(AlgorithmContext context, Mailboxes.Shape shape) {
        super(context);
        this.mailboxes = new Mailboxes(context, shape);
    }

    /** Writes dest, once every member's post has come. */
    abstract void unpack(Call call);

    @Override
    public final int progress(Call call) {
        int awaited = mailboxes.awaited(call.stamp());
        if (awaited == DONE) {
            unpack(call);
        }
        return awaited;
    }
}
