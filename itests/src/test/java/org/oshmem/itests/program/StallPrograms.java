package org.oshmem.itests.program;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.oshmem.Cmp;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.DeviceStream;

/** Jobs that stand still, or seem to. */
public final class StallPrograms {

    private static Object[] hog;

    private StallPrograms() {}

    public static void oneIsSlow(Shmem shmem) throws InterruptedException {
        SymmetricLongs data = shmem.mallocLongs(4), word = shmem.mallocLongs(1);
        if (shmem.myPe() == 2) {
            Thread.sleep(Long.getLong("sleep", 600_000));
            shmem.atomicSet(word, 0, 1, 3);
        } else if (shmem.myPe() == 3) {
            shmem.waitUntil(word, 0, Cmp.EQ, 1);
        }
        shmem.world().reduce(Op.SUM, data, data, 4);
    }

    public static void firstIsStopped(Shmem shmem) {
        shmem.barrierAll();
        if (shmem.myPe() == 0) {
            signalSelf(19);
        }
        shmem.barrierAll();
    }

    // Deadlocks

    public static void twoTeamsInOppositeOrder(Shmem shmem) {
        Team other = shmem.world().splitStrided(0, 1, 2).orElseThrow();
        (shmem.myPe() == 0 ? other : shmem.world()).sync();
        (shmem.myPe() == 0 ? shmem.world() : other).sync();
    }

    public static void nonBlockingCallsInOppositeOrder(Shmem shmem) {
        Team other = shmem.world().splitStrided(0, 1, 2).orElseThrow();
        (shmem.myPe() == 0 ? other : shmem.world()).nonBlocking().sync().await();
        (shmem.myPe() == 0 ? shmem.world() : other).sync();
    }

    public static void twoLocksInOppositeOrder(Shmem shmem) {
        SymmetricLongs locks = shmem.mallocLongs(2);
        shmem.setLock(locks, shmem.myPe());
        shmem.barrierAll();
        shmem.setLock(locks, 1 - shmem.myPe());
    }

    public static void twoLocksInOppositeOrderAmongMany(Shmem shmem) {
        SymmetricLongs locks = shmem.mallocLongs(2);
        if (shmem.myPe() < 2) {
            shmem.setLock(locks, shmem.myPe());
        }
        shmem.barrierAll();
        if (shmem.myPe() < 2) {
            shmem.setLock(locks, 1 - shmem.myPe());
        }
        shmem.barrierAll();
    }

    public static void bothReceive(Shmem shmem) {
        shmem.world().exchange().recv(Span.of(new long[1]), 1 - shmem.myPe()).run();
    }

    public static void oneLeavesAndTheOthersWaitOnAWord(Shmem shmem) {
        SymmetricLongs word = shmem.mallocLongs(1);
        if (shmem.myPe() != 1) {
            shmem.waitUntil(word, 0, Cmp.EQ, 1);
        }
    }

    /** The heap of PE 1 is full, and then nearly so, while PE 0 waits for it and asks after it. The program recovers. */
    public static void bothReceiveAfterTheHeapWasFull(Shmem shmem) {
        shmem.barrierAll();
        LockSupport.parkNanos(1);
        try {
            while (shmem.myPe() == 1) {
                hog = new Object[] {hog};
            }
        } catch (OutOfMemoryError _) {
            for (int pause = 0; pause < 20; pause++) {
                LockSupport.parkNanos(60_000_000);
                for (int freed = 0; freed < 120; freed++) {
                    hog = (Object[]) hog[0];
                }
            }
            hog = null;
        }
        bothReceive(shmem);
    }

    // Correct programs that look like deadlocks. In each, the test lets the helper go on by closing standard input.

    private static void awaitEndOfInput() {
        try {
            System.in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A thread of that kind. The pools have been used before the job, as by any parallel stream. */
    public static Executor helper(String kind) throws Exception {
        Executor executor = switch (kind) {
            case "new" -> Thread.ofPlatform()::start;
            case "virtual" -> Thread.ofVirtual()::start;
            case "common" -> ForkJoinPool.commonPool();
            default ->
                Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());
        };
        CompletableFuture.runAsync(() -> {}, executor).get(20, TimeUnit.SECONDS);
        return executor;
    }

    /** The arguments are the kind of {@link #helper}, and whether it sends a "message" or sets a "flag". */
    public static void main(String[] args) throws Exception {
        Executor helper = helper(args[0]);
        Shmem.run(shmem -> {
            SymmetricLongs flag = shmem.mallocLongs(1);
            long[] message = {shmem.myPe() == 0 ? 7 : 0};
            boolean sends = args[1].equals("message");
            if (shmem.myPe() == 0) {
                helper.execute(() -> {
                    awaitEndOfInput();
                    if (sends) {
                        shmem.world().exchange().send(Span.of(message), 1).run();
                    } else {
                        shmem.atomicSet(flag, 0, 1, 0);
                    }
                });
            }
            if (sends) {
                if (shmem.myPe() == 1) {
                    shmem.world().exchange().recv(Span.of(message), 0).run();
                    IO.println("got " + message[0]);
                }
                shmem.barrierAll();
            } else if (shmem.myPe() == 0) {
                shmem.waitUntil(flag, 0, Cmp.EQ, 1);
                IO.println("got " + flag.get(0));
            }
        });
    }

    /** A root that has gone on to the next call is no mismatch, however late its message is. */
    public static void broadcastsAndBarriers(Shmem shmem) {
        SymmetricLongs word = shmem.mallocLongs(1);
        for (int i = 1; i <= 8; i++) {
            word.set(0, shmem.myPe() == 0 ? i : 0);
            shmem.world().broadcast(word, word, 1, 0);
            assertThat(word.get(0)).isEqualTo(i);
            shmem.barrierAll();
        }
    }

    // Waits on the GPU

    public static void oneLeavesAndTheOthersWaitOnAStream(Shmem shmem) {
        SymmetricLongs word = shmem.device().mallocLongs(1);
        DeviceStream stream = shmem.device().createStream();
        for (int i = 0; i < 1000 && shmem.myPe() != 1; i++) {
            stream.signalWaitUntil(word, 0, Cmp.GE, 1);
        }
    }

    static void signalSelf(int signal) {
        NativeLibrary.getProcess().getFunction("raise").invokeInt(new Object[] {signal});
    }
}
