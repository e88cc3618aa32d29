package org.oshmem.runtime.team;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.ActiveSet;
import org.oshmem.Op;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.runtime.collective.CollectiveChecks;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.spi.Collective;

/**
 * One active set, whose calls go to a team that its first call makes. Making it waits for the other members, so that
 * call checks its arguments beforehand; later ones leave that to the team.
 */
final class RuntimeActiveSet implements ActiveSet {
    private final Health health;
    private final CollectiveChecks checks;

    /** Null on a PE outside the set. */
    private final @Nullable Supplier<RuntimeTeam> maker;

    private final AtomicBoolean isBeingMade = new AtomicBoolean();
    private volatile @Nullable RuntimeTeam team;

    RuntimeActiveSet(Health health, int size, @Nullable Supplier<RuntimeTeam> maker) {
        this.health = health;
        this.checks = new CollectiveChecks(health, size);
        this.maker = maker;
    }

    /** Returns false on a PE outside the set, which checks nothing. */
    private boolean takesPart(String call, SymmetricLongs pSync) {
        if (maker == null) {
            return false;
        }
        LongArray words = (LongArray) requireNonNull(pSync, "pSync");
        words.checkUsable(call, "pSync", health);
        words.checkRange(call, "pSync", health, 0, SYNC_SIZE);
        return true;
    }

    private RuntimeTeam team(String call) {
        RuntimeTeam made = team;
        return made != null ? made : makeTeam(call);
    }

    private RuntimeTeam makeTeam(String call) {
        health.check(call);
        if (!isBeingMade.compareAndSet(false, true)) {
            throw new IllegalStateException(Errors.at(call, health)
                    + "another thread is in the first call on this active set; threads cannot share an active set");
        }
        try {
            RuntimeTeam made = team;
            if (made == null) {
                made = requireNonNull(maker).get();
                team = made;
            }
            return made;
        } finally {
            isBeingMade.set(false);
        }
    }

    @Override
    public void barrier(SymmetricLongs pSync) {
        if (takesPart("barrier", pSync)) {
            team("barrier").barrier();
        }
    }

    @Override
    public void sync(SymmetricLongs pSync) {
        if (takesPart("sync", pSync)) {
            team("sync").sync();
        }
    }

    @Override
    public <T> void broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root, SymmetricLongs pSync) {
        if (takesPart("broadcast", pSync)) {
            if (team == null) {
                checks.broadcast(dest, source, count, root);
            }
            team("broadcast").collectives().broadcast(dest, source, count, root, false);
        }
    }

    @Override
    public <T> void collect(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync) {
        if (takesPart("collect", pSync)) {
            if (team == null) {
                checks.collect(dest, source, count);
            }
            team("collect").collect(dest, source, count);
        }
    }

    @Override
    public <T> void fcollect(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync) {
        if (takesPart("fcollect", pSync)) {
            if (team == null) {
                checks.fcollect(dest, source, count);
            }
            team("fcollect").fcollect(dest, source, count);
        }
    }

    @Override
    public <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync) {
        if (takesPart("alltoall", pSync)) {
            if (team == null) {
                checks.alltoalls("alltoall", dest, source, 1, 1, count);
            }
            team("alltoall").alltoall(dest, source, count);
        }
    }

    @Override
    public <T> void alltoalls(
            Symmetric<T> dest,
            Symmetric<T> source,
            long destStride,
            long sourceStride,
            long count,
            SymmetricLongs pSync) {
        if (takesPart("alltoalls", pSync)) {
            if (team == null) {
                checks.alltoalls("alltoalls", dest, source, destStride, sourceStride, count);
            }
            team("alltoalls").alltoalls(dest, source, destStride, sourceStride, count);
        }
    }

    @Override
    public <T> void reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count, SymmetricLongs pSync) {
        if (takesPart("reduce", pSync)) {
            if (team == null) {
                checks.reduction("reduce", Collective.REDUCE, op, dest, source, count);
            }
            team("reduce").reduce(op, dest, source, count);
        }
    }
}
