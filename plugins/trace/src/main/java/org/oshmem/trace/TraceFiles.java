package org.oshmem.trace;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.oshmem.mca.McaException;
import org.oshmem.spi.Job;

/**
 * One PE's timeline and totals files. Monitors cannot communicate between PEs, so only the file names can keep two jobs
 * out of one folder.
 */
final class TraceFiles {
    private static final Pattern ANY_PE = Pattern.compile("pe-[0-9]+-of-([0-9]+)(\\.totals)?\\.json");
    private static final String REFUSAL = "monitor_trace_dir: ";

    final Path timeline;
    final Path totals;
    private final Path nextTotals;

    private TraceFiles(Path folder, Job job) {
        String stem = "pe-" + job.myPe() + "-of-" + job.nPes();
        timeline = folder.resolve(stem + ".json");
        totals = folder.resolve(stem + ".totals.json");
        nextTotals = folder.resolve(stem + ".totals.tmp");
    }

    /** Claims this PE's files by creating the empty timeline. Creation is atomic, so only one job can succeed. */
    static TraceFiles claim(String name, Job job) {
        try {
            Path folder = Path.of(name).toAbsolutePath();
            if (Files.exists(folder) && !Files.isDirectory(folder)) {
                throw new McaException(REFUSAL + name + " is a file, not a folder.");
            }
            Files.createDirectories(folder);
            TraceFiles files = new TraceFiles(folder, job);
            if (holdsJobOfOtherSize(folder, job)
                    || Files.exists(files.totals)
                    || !files.timeline.toFile().createNewFile()) {
                throw new McaException(REFUSAL + name
                        + " already holds a trace. Give each job a folder of its own, or delete the old trace.");
            }
            return files;
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
            throw unwritable(name, e);
        }
    }

    static McaException unwritable(String folder, Exception cause) {
        return new McaException(REFUSAL + "cannot write a trace to " + folder + ": " + cause, cause);
    }

    /** Whether a job's failure message says that one of its PEs could not use the trace folder. */
    static boolean isRefusal(String reason) {
        return reason.contains(REFUSAL);
    }

    private static boolean holdsJobOfOtherSize(Path folder, Job job) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> ANY_PE.matcher(String.valueOf(file.getFileName())))
                    .anyMatch(name -> name.matches() && !name.group(1).equals(Integer.toString(job.nPes())));
        }
    }

    /** Uses a stream, because an interrupt of the program's thread would close a channel. */
    OutputStream openTimeline() throws IOException {
        return new FileOutputStream(timeline.toFile());
    }

    /** Replaces the totals atomically, so that a crash leaves either the old ones or the new. */
    void replaceTotals(JsonText text) throws IOException {
        try {
            try (OutputStream out = new FileOutputStream(nextTotals.toFile())) {
                text.drainTo(out);
            }
            Files.move(nextTotals, totals, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            nextTotals.toFile().delete();
            throw e;
        }
    }

    void delete() {
        totals.toFile().delete();
        timeline.toFile().delete();
    }
}
