package org.oshmem.runtime.health;

import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;

/**
 * Why a job failed.
 *
 * @param culprit the world PE that caused the failure
 */
public record Failure(int culprit, String reason) {
    public static Failure thrownBy(int pe, Throwable thrown) {
        return new Failure(pe, "PE " + pe + " threw " + thrown);
    }

    public JobFailedException toException(@Nullable Throwable cause) {
        return new JobFailedException(culprit, reason, cause);
    }
}
