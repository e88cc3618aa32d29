package org.oshmem.transfer.ibgda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_EVENT_CQ_ERR;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_EVENT_DEVICE_FATAL;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_EVENT_PORT_ERR;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_EVENT_QP_ACCESS_ERR;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_EVENT_QP_FATAL;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_EVENT_QP_REQ_ERR;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_async_event$element;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_async_event$event_type;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_context$async_fd;

import com.sun.jna.Pointer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import org.oshmem.ShmemException;
import org.oshmem.spi.TransferContext;

/**
 * A thread that waits for the NIC's asynchronous events. Some errors write no completion, so without it kernels would
 * wait for ever.
 */
final class NicEvents {
    private static final int POLLIN = 1;
    private static final int EFD_CLOEXEC = 0x80000;

    private final Library libc = Library.libc();
    private final TransferContext context;
    private final Nic nic;
    private final List<Connection> connections;
    private final int events;

    /** An eventfd that ends the thread's wait. The thread closes it. */
    private final int alarm;

    private boolean closed;

    /** Starts the thread. */
    NicEvents(TransferContext context, Nic nic, List<Connection> connections) {
        this.context = context;
        this.nic = nic;
        this.connections = connections;
        this.events = new Pointer(nic.context).getInt(ibv_context$async_fd);
        this.alarm = (int) libc.call("eventfd", 0, EFD_CLOEXEC);
        if (alarm < 0) {
            throw new ShmemException("eventfd failed; check ulimit -n");
        }
        context.startThread("oshmem-nic-events-" + context.job().myPe(), this::run);
    }

    private void run() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment event = Library.struct(arena);
            boolean goesOn = true;
            while (goesOn) {
                // Two pollfd structs: the descriptor, then the wanted and the returned events in the halves of an int.
                int[] files = {events, POLLIN, alarm, POLLIN};
                libc.call("poll", files, 2L, -1);
                synchronized (this) {
                    goesOn = !closed && (files[1] == POLLIN || take(event));
                }
            }
        } finally {
            synchronized (this) {
                closed = true;
                libc.call("close", alarm);
            }
        }
    }

    /** Returns false if no more events can come. */
    private boolean take(MemorySegment event) {
        if ((int) nic.verbs.call("ibv_get_async_event", nic.context, event.address()) != 0) {
            fail("the loss of its driver");
            return false;
        }
        int type = event.get(JAVA_INT, ibv_async_event$event_type);
        long element = event.get(JAVA_LONG, ibv_async_event$element);
        nic.verbs.call("ibv_ack_async_event", event.address()); // or destroying the queue would wait for ever
        switch (type) {
            case IBV_EVENT_DEVICE_FATAL -> fail("a fatal error");
            case IBV_EVENT_CQ_ERR -> fail("an overrun of the completion queue for PE " + peOf(element));
            case IBV_EVENT_QP_FATAL -> fail("a fatal error in the connection to PE " + peOf(element));
            case IBV_EVENT_QP_REQ_ERR -> fail("an invalid request from PE " + peOf(element));
            case IBV_EVENT_QP_ACCESS_ERR ->
                fail("that PE " + peOf(element) + " has no access to the memory that it asked for");
            case IBV_EVENT_PORT_ERR -> warnIfOwn((int) element);
            default -> {}
        }
        return true;
    }

    private int peOf(long queue) {
        return IntStream.range(0, connections.size())
                .filter(pe -> connections.get(pe).queuePair == queue || connections.get(pe).completionQueue == queue)
                .findFirst()
                .orElse(-1);
    }

    private void fail(String what) {
        context.gpu().fail(nic.port.device() + " reports " + what);
    }

    /** The link may come back before the connections have used up their retries. */
    private void warnIfOwn(int port) {
        if (port == nic.port.number()) {
            context.job().warn("PE " + context.job().myPe() + " has lost the link of " + nic.port + ".");
        }
    }

    /** After this the device is not touched, and nothing is reported. */
    synchronized void close() {
        if (!closed) {
            closed = true;
            libc.call("eventfd_write", alarm, 1L);
        }
    }
}
