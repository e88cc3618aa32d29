package org.oshmem.runtime;

import org.oshmem.JobFailedException;
import org.oshmem.runtime.bootstrap.SettingsCheck;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.util.Resources;
import org.oshmem.spi.Bootstrap;

/** How a PE ends: in good order when its last init is closed, or at once when the job fails or exits. */
final class Lifecycle {
    final Health health;

    private final Registry registry;
    private final Bootstrap bootstrap;
    private final Resources resources;
    private final Shutdown shutdown;
    private int inits = 1;

    Lifecycle(Registry registry, Bootstrap bootstrap, Health health, Resources resources, Shutdown shutdown) {
        this.registry = registry;
        this.bootstrap = bootstrap;
        this.health = health;
        this.resources = resources;
        this.shutdown = shutdown;
    }

    /** Counts a nested init; false if this PE has closed. */
    synchronized boolean retain(Registry nested) {
        if (health.isClosed()) {
            return false;
        }
        SettingsCheck.requireSame(registry, nested);
        inits++;
        return true;
    }

    /** Ends one init. The close of a nested one only runs {@code barrier}. */
    void close(Runnable barrier) {
        int remaining;
        synchronized (this) {
            if (inits == 0) {
                return;
            }
            remaining = --inits;
        }
        try {
            if (health.hasReportedFailure()) {
                return;
            }
            if (remaining > 0) {
                barrier.run();
            } else {
                shutdown.run();
            }
        } catch (RuntimeException e) {
            throw health.failBecauseOf(e);
        } finally {
            if (remaining == 0) {
                release();
            }
        }
    }

    /** Gives everything back without waiting for anyone. */
    void release() {
        health.markClosed();
        resources.close();
    }

    void globalExit(int status) {
        health.check("globalExit");
        if (status < 0 || status > 255) {
            throw new IllegalArgumentException(
                    Errors.at("globalExit", health) + "the status is " + status + "; it must be from 0 to 255");
        }
        int me = health.myPe();
        bootstrap.exit(status);
        throw health.fail(me, String.valueOf(new JobFailedException(me, status).getMessage()));
    }

    void abort(Throwable cause) {
        if (!health.isClosed()) {
            JobFailedException _ = health.fail(health.myPe(), "PE " + health.myPe() + " aborted the job: " + cause);
        }
    }
}
