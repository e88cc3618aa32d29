package org.oshmem.itests.program;

import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;

/** A job that would never end, were it not for a fault that hits one PE at a given moment of one phase. */
public final class FaultProgram {
    public enum Fault {
        KILL,
        STOP,
        EXCEPTION,
        EXIT,
        INTERRUPT
    }

    public enum Phase {
        START_UP,
        ALLOCATION,
        COLLECTIVES,
        LOCKS,
        SHUTDOWN
    }

    private final Fault fault;
    private final Phase phase;
    private final long delayMicros;
    private final boolean isVictim;
    private final Thread main = Thread.currentThread();
    private volatile boolean throwsNext;

    private FaultProgram(String[] args, boolean isVictim) {
        this.fault = Fault.valueOf(args[0]);
        this.phase = Phase.valueOf(args[1]);
        this.delayMicros = Long.parseLong(args[3]);
        this.isVictim = isVictim;
    }

    /** The arguments are the fault, the phase, the PE and the microseconds into the phase. */
    public static void main(String[] args) throws InterruptedException {
        // Before init, only the launcher's arguments say which PE this is.
        List<String> own = List.of(ProcessHandle.current().info().arguments().orElseThrow());
        int at = own.indexOf("org.oshmem.tools.pe.PeMain");
        IO.println("process " + ProcessHandle.current().pid() + " " + own.get(at + 1));
        new FaultProgram(args, own.get(at + 2).equals(args[2])).run();
    }

    private void run() throws InterruptedException {
        arm(Phase.START_UP);
        heed();
        if (phase == Phase.SHUTDOWN) {
            try (Shmem shmem = Shmem.init()) {
                shmem.world().split2d(2).x().createContext().p(shmem.mallocLongs(1), 0, 1, 0);
                arm(Phase.SHUTDOWN);
                heed();
            }
            heed();
        }
        if (delayMicros / 2 % 2 == 0) {
            Shmem.run(this::loop);
        } else {
            try (Shmem shmem = Shmem.init()) {
                loop(shmem);
            }
        }
    }

    private void loop(Shmem shmem) throws InterruptedException {
        SymmetricLongs data = shmem.mallocLongs(1 << 14),
                other = shmem.mallocLongs(1 << 14),
                lock = shmem.mallocLongs(1);
        Random shared = new Random(delayMicros);
        Stream.of(Phase.ALLOCATION, Phase.COLLECTIVES, Phase.LOCKS).forEach(this::arm);
        while (true) {
            heed();
            switch (phase) {
                case ALLOCATION -> shmem.free(shmem.mallocBytes(1L << shared.nextInt(25)));
                case LOCKS -> {
                    shmem.setLock(lock, 0);
                    heed();
                    shmem.p(data, 0, shmem.g(data, 0, 0) + 1, 0);
                    shmem.clearLock(lock, 0);
                    if (shared.nextInt(200) == 0) {
                        shmem.barrierAll(); // only a collective misses a PE that has left try-with-resources
                    }
                }
                default -> collective(shmem.world(), data, other, shared);
            }
        }
    }

    private static void collective(Team team, SymmetricLongs dest, SymmetricLongs source, Random shared) {
        int count = 1 << shared.nextInt(12);
        switch (shared.nextInt(4)) {
            case 0 -> team.barrier();
            case 1 -> team.reduce(Op.SUM, dest, source, count);
            case 2 -> team.alltoall(dest, source, count);
            default -> team.broadcast(dest, source, count, shared.nextInt(team.nPes()));
        }
    }

    /** Lets a pending exception or interrupt take effect. It is called between two calls of the library. */
    private void heed() throws InterruptedException {
        if (throwsNext) {
            throw new ArithmeticException("the fault");
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    private void arm(Phase now) {
        if (isVictim && now == phase) {
            StallPrograms.signalSelf(0); // loads JNA, which would put the fault off
            Thread.ofPlatform().daemon().start(() -> {
                LockSupport.parkNanos(1000 * delayMicros);
                IO.println("fault " + System.currentTimeMillis());
                strike();
            });
        }
    }

    private void strike() {
        switch (fault) {
            case KILL -> StallPrograms.signalSelf(9);
            case STOP -> StallPrograms.signalSelf(19);
            case EXCEPTION -> throwsNext = true;
            case EXIT -> System.exit(delayMicros % 2 == 0 ? 0 : 3);
            case INTERRUPT -> main.interrupt();
        }
    }
}
