package org.oshmem.tools.pe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.runtime.util.JavaHeap;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.spi.Bootstrap;

/** The bootstrap of a process that {@code oshmem run} started. It halts the process if the launcher dies. */
final class LauncherLink implements Bootstrap {
    private static volatile @Nullable LauncherLink ofThisProcess;

    private final PeMain.Start start;
    private final Wire wire;

    /** All sends go through this thread: an interrupt of a sender would close the channel. */
    private final ExecutorService sender =
            Executors.newSingleThreadExecutor(work -> new LibraryThread("oshmem-launcher-out", work));

    private final Queue<List<byte[]>> gathered = new ArrayDeque<>();
    private final BlockingQueue<List<Integer>> missing = new LinkedBlockingQueue<>();
    private @Nullable FailureListener listener;
    private Wire.@Nullable Message failure;

    private LauncherLink(PeMain.Start start, Wire wire) {
        this.start = start;
        this.wire = wire;
    }

    static LauncherLink connect(PeMain.Start start) {
        try {
            Wire wire = new Wire(LinkChannel.connect(Wire.socketIn(start.folder())));
            LauncherLink link = new LauncherLink(start, wire);
            link.send(Wire.Kind.HELLO, start.rank(), new byte[0]);
            wire.receive();
            new LibraryThread("oshmem-launcher-in", link::listen).start();
            ofThisProcess = start.threads() ? null : link;
            return link;
        } catch (IOException e) {
            throw haltWithoutLauncher(start);
        }
    }

    /** Null unless the launcher started this process as one PE. */
    static @Nullable LauncherLink ofThisProcess() {
        return ofThisProcess;
    }

    private void listen() {
        try {
            while (true) {
                deliver(wire.receive());
            }
        } catch (IOException e) {
            throw haltWithoutLauncher(start);
        } catch (RuntimeException | Error e) {
            // A message is lost, so the PE can neither finish a gather nor hear of a failure. The launcher sees the
            // status.
            try {
                JavaHeap.makeRoomAfter(e);
                System.err.println("oshmem: PE " + rank() + " has lost its link to the launcher: " + e);
            } finally {
                Runtime.getRuntime().halt(1);
            }
        }
    }

    private static AssertionError haltWithoutLauncher(PeMain.Start start) {
        try {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            Wire.deleteJobFolder(start.folder());
        } finally {
            Runtime.getRuntime().halt(1);
        }
        return new AssertionError("halted");
    }

    private synchronized void deliver(Wire.Message message) throws ProtocolException {
        if (message.kind() == Wire.Kind.GATHER) {
            gathered.add(Wire.unpack(message.body()));
        } else if (message.kind() == Wire.Kind.MISSING) {
            missing.add(Wire.unpack(message.body()).stream()
                    .map(rank -> Integer.valueOf(new String(rank, UTF_8)))
                    .toList());
        } else if (failure == null) {
            failure = message;
            onFailure(listener);
        }
        notifyAll();
    }

    private void send(Wire.Kind kind, int number, byte[] body) {
        Wire.Message message = new Wire.Message(kind, number, body);
        // Not a CompletableFuture, which never completes if it lacks the memory to wrap an error.
        Future<?> sent = sender.submit(() -> {
            try {
                wire.send(message);
            } catch (IOException e) {
                throw haltWithoutLauncher(start);
            }
        });
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    sent.get();
                    return;
                } catch (InterruptedException _) {
                    interrupted = true;
                } catch (ExecutionException e) {
                    throw e.getCause() instanceof Error error ? error : new AssertionError(e);
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public int rank() {
        return start.rank();
    }

    @Override
    public int size() {
        return start.nPes();
    }

    @Override
    public boolean sharesHost(int rank) {
        return true;
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
        send(Wire.Kind.GATHER, 0, mine);
        try {
            return awaitGathered();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            String reason = "PE " + rank() + " was interrupted in Shmem.init";
            abort(rank(), reason);
            throw new JobFailedException(rank(), reason, e);
        }
    }

    private synchronized List<byte[]> awaitGathered() throws InterruptedException {
        while (gathered.isEmpty()) {
            if (failure != null) {
                throw new JobFailedException(failure.number(), failure.text(), null);
            }
            wait();
        }
        return gathered.remove();
    }

    @Override
    public List<Integer> missing() {
        missing.clear();
        send(Wire.Kind.MISSING, 0, new byte[0]);
        try {
            return Objects.requireNonNullElse(missing.poll(2, TimeUnit.SECONDS), List.of());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of();
        }
    }

    @Override
    public synchronized void onFailure(@Nullable FailureListener newListener) {
        listener = newListener;
        if (newListener != null && failure != null) {
            newListener.jobFailed(failure.number(), failure.text());
        }
    }

    @Override
    public void abort(int culprit, String reason) {
        int limit = 2000;
        send(
                Wire.Kind.FAIL,
                culprit,
                reason.substring(0, Math.min(reason.length(), limit)).getBytes(UTF_8));
    }

    @Override
    public void exit(int status) {
        System.out.flush();
        System.err.flush();
        send(Wire.Kind.EXIT, status, new byte[0]);
        System.exit(status);
    }

    @Override
    public void close() {
        onFailure(null);
        send(Wire.Kind.LEAVE, 0, new byte[0]);
    }
}
