package org.oshmem.runtime.device;

import org.oshmem.MessageGroup;
import org.oshmem.Span;

/** A group of messages that running only enqueues. Its spans must be on the device, and a graph must learn of them. */
record MessagesOnStream(MessageGroup group, RuntimeStream stream) implements MessageGroup {
    @Override
    public MessageGroup send(Span<?> source, int pe) {
        group.send(stream.use("send", "the span", source), pe);
        return this;
    }

    @Override
    public MessageGroup recv(Span<?> dest, int pe) {
        group.recv(stream.use("recv", "the span", dest), pe);
        return this;
    }

    @Override
    public void run() {
        stream.open("run");
        group.run();
    }
}
