package org.oshmem.runtime;

import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;

/** Why a job failed. */
record Failure(int culprit, String reason) {
    static Failure thrownBy(int pe, Throwable thrown) {
        return new Failure(pe, "PE " + pe + " threw " + thrown);
    }

    JobFailedException toException(@Nullable Throwable cause) {
        return new JobFailedException(culprit, reason, cause);
    }
}
