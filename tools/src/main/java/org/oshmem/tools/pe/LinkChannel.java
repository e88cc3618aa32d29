package org.oshmem.tools.pe;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.LockSupport;
import org.oshmem.runtime.util.LibraryThread;

/**
 * A PE's blocking connection to the launcher, which does not delay the end of its JVM. HotSpot waits 0.3 s at exit for
 * a thread that is in a system call, such as a read. The reader cannot just stop, because shutdown hooks may still use
 * the link, and the PE must end if the launcher dies meanwhile. So once the JVM is ending, it polls.
 */
final class LinkChannel implements ByteChannel {
    private static final long POLL_NANOS = 2_000_000;

    private final SocketChannel socket;
    private final Selector readable;
    private volatile boolean isJvmEnding;

    private LinkChannel(SocketChannel socket, Selector readable) {
        this.socket = socket;
        this.readable = readable;
    }

    static LinkChannel connect(UnixDomainSocketAddress address) throws IOException {
        LinkChannel link = new LinkChannel(SocketChannel.open(address), Selector.open());
        link.socket.configureBlocking(false).register(link.readable, SelectionKey.OP_READ);
        try {
            Runtime.getRuntime().addShutdownHook(new LibraryThread("oshmem-launcher-exit", link::startPolling));
        } catch (IllegalStateException _) {
            link.startPolling(); // a signal has come already
        }
        return link;
    }

    private void startPolling() {
        isJvmEnding = true;
        readable.wakeup();
    }

    @Override
    public int read(ByteBuffer bytes) throws IOException {
        int count;
        while ((count = socket.read(bytes)) == 0 && bytes.hasRemaining()) {
            boolean _ = Thread.interrupted(); // an interrupt would end every wait at once
            if (isJvmEnding) {
                LockSupport.parkNanos(POLL_NANOS);
            } else {
                readable.select(_ -> {});
            }
        }
        return count;
    }

    @Override
    public int write(ByteBuffer bytes) throws IOException {
        int count;
        while ((count = socket.write(bytes)) == 0 && bytes.hasRemaining()) {
            LockSupport.parkNanos(POLL_NANOS); // rare: a message is seldom larger than the socket's buffer
        }
        return count;
    }

    @Override
    public boolean isOpen() {
        return socket.isOpen();
    }

    @Override
    public void close() throws IOException {
        try (readable) {
            socket.close();
        }
    }
}
