package org.oshmem.trace;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.oshmem.spi.Event;
import org.oshmem.spi.Job;
import org.oshmem.spi.Monitor;
import org.slf4j.LoggerFactory;

/**
 * Traces one PE. The calling thread does the writing, so no queue can grow and no call is dropped; a thread of its own
 * only sees that what is buffered reaches the files soon.
 */
final class Recorder implements Monitor {
    private static final long SAVE_EVERY_NANOS = 500_000_000;

    private final TraceFiles files;
    private final Thread saver = Thread.ofPlatform()
            .daemon()
            .name("oshmem-trace")
            .inheritInheritableThreadLocals(false)
            .unstarted(this::saveUntilClosed);
    private final Thread atExit = new Thread(this::save, "oshmem-trace-exit");

    /** Guards the timeline, the totals and {@link #hasFailed}. */
    private final Object recording = new Object();

    /** Guards the totals' file, which calls must not wait for. Taken before {@link #recording}. */
    private final Object saving = new Object();

    private final Timeline timeline;
    private final Totals totals;
    private boolean hasFailed;
    private volatile boolean isClosed;
    private long savedCalls;
    private boolean hasWarnedOfTotals;

    static Recorder start(Job job, String folder, long cap) {
        TraceFiles files = TraceFiles.claim(folder, job);
        try {
            OutputStream out = files.openTimeline();
            try {
                return new Recorder(job, files, out, cap).startSaving();
            } catch (IOException e) {
                out.close();
                throw e;
            }
        } catch (IOException e) {
            files.delete();
            throw TraceFiles.unwritable(folder, e);
        }
    }

    private Recorder(Job job, TraceFiles files, OutputStream out, long cap) throws IOException {
        Header header = new Header(job);
        this.files = files;
        timeline = new Timeline(header, out, cap, e -> warn(files.timeline, e, "this PE's timeline stops here"));
        totals = new Totals(header, job.nPes());
        files.replaceTotals(totals.toJson());
    }

    private Recorder startSaving() {
        saver.start();
        try {
            Runtime.getRuntime().addShutdownHook(atExit);
        } catch (IllegalStateException _) {
            // The job runs in a shutdown hook itself, and the saver will do.
        }
        return this;
    }

    @Override
    public void observe(Event event) {
        synchronized (recording) {
            if (!isClosed) {
                timeline.add(totals.add(event), event);
            }
        }
    }

    @Override
    public void jobFailed(int culprit, String reason) {
        synchronized (saving) {
            synchronized (recording) {
                if (hasFailed || isClosed) {
                    return;
                }
                hasFailed = true;
                timeline.jobFailed(culprit, reason);
                if (totals.calls() == 0 && TraceFiles.isRefusal(reason)) {
                    files.delete(); // or they would fill a gap in the other job's trace
                }
            }
            save();
        }
    }

    private void saveUntilClosed() {
        while (!isClosed) {
            LockSupport.parkNanos(SAVE_EVERY_NANOS);
            Thread.interrupted(); // or every later park would return at once
            save();
        }
    }

    private void save() {
        synchronized (saving) {
            long calls;
            JsonText json;
            synchronized (recording) {
                timeline.flush();
                calls = totals.calls();
                if (calls == savedCalls) {
                    return;
                }
                json = totals.toJson();
            }
            try {
                files.replaceTotals(json);
                savedCalls = calls;
            } catch (IOException e) {
                if (!hasWarnedOfTotals) {
                    hasWarnedOfTotals = true;
                    warn(files.totals, e, "this PE's totals lag until it can be written");
                }
            }
        }
    }

    @Override
    public void close() {
        synchronized (recording) {
            if (isClosed) {
                return;
            }
            isClosed = true;
            timeline.close(totals.calls());
        }
        save();
        synchronized (saving) {
            savedCalls = totals.calls(); // if that failed, the saver must not try again after the job
        }
        LockSupport.unpark(saver);
        try {
            Runtime.getRuntime().removeShutdownHook(atExit);
        } catch (IllegalStateException _) {
            // The JVM is ending, and the hook will find nothing to save.
        }
    }

    /** A job that has started is worth more than its trace. */
    private static void warn(Path file, IOException cause, String consequence) {
        LoggerFactory.getLogger("org.oshmem")
                .warn("Cannot write {} ({}). The job goes on, but {}.", file, cause.getMessage(), consequence);
    }
}
