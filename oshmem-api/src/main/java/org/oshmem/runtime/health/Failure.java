package org.oshmem.runtime.health;

import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.runtime.util.JavaHeap;

/**
 * Why a job failed. These two values are all that travels between PEs, through any bootstrap. A global exit is
 * therefore known by its reason, which has a fixed form.
 *
 * @param culprit the world PE that caused the failure, or {@link #NOBODY}
 */
public record Failure(int culprit, String reason) {
    /** The culprit of a failure that came from outside the job. */
    public static final int NOBODY = -1;

    /** Made in advance, to be recorded when nothing more can be allocated. */
    public static Failure unexplained(int pe) {
        return of(pe, " failed, and has no Java heap or stack left to say why");
    }

    /** Joins the texts without {@code +}, whose first use takes much time and memory. */
    private static Failure of(int pe, String deed) {
        return new Failure(pe, "PE ".concat(Integer.toString(pe)).concat(deed));
    }

    public static Failure exit(int pe, int status) {
        return new Failure(pe, String.valueOf(new JobFailedException(pe, status).getMessage()));
    }

    /** Returns the failure of this culprit for what it threw, or this failure if that cannot be made. It never throws. */
    public Failure explainedBy(Throwable thrown) {
        try {
            JavaHeap.makeRoomAfter(thrown);
            return of(culprit, " threw ".concat(describe(thrown)));
        } catch (Throwable _) {
            return this;
        }
    }

    private static String describe(Throwable thrown) {
        try {
            return String.valueOf(thrown.toString());
        } catch (RuntimeException _) {
            return thrown.getClass().getName();
        }
    }

    public JobFailedException toException(@Nullable Throwable cause) {
        Integer status = exitStatus();
        if (status == null) {
            return new JobFailedException(culprit, reason, cause);
        }
        JobFailedException exit = new JobFailedException(culprit, status);
        exit.initCause(cause);
        return exit;
    }

    private @Nullable Integer exitStatus() {
        if (!reason.endsWith(")")) {
            return null;
        }
        try {
            int status = Integer.parseInt(reason, reason.lastIndexOf('(') + 1, reason.length() - 1, 10);
            return reason.equals(exit(culprit, status).reason) ? status : null;
        } catch (NumberFormatException _) {
            return null;
        }
    }
}
