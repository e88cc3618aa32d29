package org.oshmem.transfer.ibgda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Pointer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** For {@code itests/on-rdma}: our bindings register memory and connect on a real verbs device, and data then move. */
final class VerbsOnAnyDevice {
    // Posting and polling are inline in verbs.h: they call these entries of the context's table.
    private static final long POLL_CQ = 96, POST_SEND = 208;
    private static final int WRITE = 0, READ = 4, FETCH_ADD = 6, SIGNALLED = 2;

    private VerbsOnAnyDevice() {}

    /** The argument is the device's name. */
    public static void main(String[] args) {
        try (Arena arena = Arena.ofConfined();
                Ports ports = new Ports(
                        Library.load("libibverbs.so.1"), _ -> true, PortList.parse(args[0]), new GidChoice(-1, ""));
                Nic nic = ports.open(ports.usable().getFirst())) {
            Connection ours = new Connection(nic, 8), theirs = new Connection(nic, 8);
            Connection.Service service = new Connection.Service(0, 0, 0);
            ours.connect(nic.port.endpoint(), theirs.number, service);
            theirs.connect(nic.port.endpoint(), ours.number, service);
            MemorySegment words = arena.allocateFrom(JAVA_LONG, 40, 0, 0, 0);
            Nic.Registration keys = nic.register(words.address(), words.byteSize());
            long at = words.address();
            assertThat(run(nic, ours, WRITE, at, at + 8, keys.localKey(), keys.remoteKey()))
                    .isZero();
            assertThat(run(nic, ours, FETCH_ADD, at + 16, at + 8, keys.localKey(), keys.remoteKey()))
                    .isZero();
            assertThat(run(nic, theirs, READ, at + 24, at + 8, keys.localKey(), keys.remoteKey()))
                    .isZero();
            assertThat(words.toArray(JAVA_LONG)).containsExactly(40, 42, 40, 42);
            assertThat(run(nic, ours, WRITE, at, at + 8, keys.localKey(), keys.remoteKey() + 1))
                    .as("the status for a wrong key")
                    .isPositive();
        }
    }

    /** Moves 8 bytes, or adds 2, and returns the completion's status. */
    private static int run(
            Nic nic, Connection connection, int opcode, long local, long remote, long localKey, long remoteKey) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment piece = arena.allocateFrom(JAVA_LONG, local, Long.BYTES | localKey << 32),
                    request = Library.struct(arena),
                    completion = Library.struct(arena);
            request.set(JAVA_LONG, 16, piece.address());
            MemorySegment.copy(new int[] {1, opcode, SIGNALLED}, 0, request, JAVA_INT, 24, 3);
            request.set(JAVA_LONG, 40, remote);
            request.set(JAVA_LONG, 48, opcode == FETCH_ADD ? 2 : remoteKey);
            request.set(JAVA_LONG, 64, remoteKey);
            assertThat(call(nic, POST_SEND, connection.queuePair, request.address(), new long[1]))
                    .isZero();
            for (long start = System.nanoTime();
                    call(nic, POLL_CQ, connection.completionQueue, 1, completion.address()) == 0; ) {
                assertThat(System.nanoTime() - start).as("time waited").isLessThan(60_000_000_000L);
            }
            return completion.get(JAVA_INT, 8);
        }
    }

    private static int call(Nic nic, long entry, Object... arguments) {
        return com.sun.jna.Function.getFunction(new Pointer(nic.context).getPointer(entry))
                .invokeInt(arguments);
    }
}
