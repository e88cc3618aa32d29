package org.oshmem.spml.ucx.worker;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oshmem.ShmemException;

/**
 * This process's open files, and its limit on them. UCX may abort the process if it runs out while it makes a worker.
 */
public record Descriptors(long open, long limit) {
    /** What UCX needs to start, with some left for the JVM. */
    private static final int TO_START = 32;

    /** Over TCP a worker takes about 7. */
    private static final int PER_WORKER = 8;

    /** A worker's connections to a peer, and those from the peer's worker of the same rank in its pool. */
    private static final int PER_WORKER_AND_PEER = 4;

    /** Without a readable {@code /proc}, no limit is known. */
    static Descriptors of(Path process) {
        String[] open = process.resolve("fd").toFile().list();
        // A stream, because an interrupt would close a channel.
        try (InputStream limits = new FileInputStream(process.resolve("limits").toFile())) {
            Matcher limit = Pattern.compile("Max open files +([0-9]{1,18}) ")
                    .matcher(new String(limits.readAllBytes(), StandardCharsets.US_ASCII));
            if (open != null && limit.find()) {
                return new Descriptors(open.length, Long.parseLong(limit.group(1)));
            }
        } catch (IOException _) {
            // No limit is known.
        }
        return new Descriptors(0, Long.MAX_VALUE);
    }

    public static Descriptors ofThisProcess() {
        return of(Path.of("/proc/self"));
    }

    /** Throws if there are too few to start UCX. */
    public void checkEnoughToStart() {
        if (limit - open < TO_START) {
            throw new ShmemException("spml ucx needs " + TO_START + " file descriptors to start, but " + shortage());
        }
    }

    /** How many of the wanted workers fit in half of the free descriptors; at least one. */
    public int affordableWorkers(int wanted, long nPes) {
        return Math.clamp((limit - open) / 2 / (PER_WORKER + PER_WORKER_AND_PEER * nPes), 1, wanted);
    }

    /** Words to add to a connection's error if a lack of descriptors may have caused it. */
    String advice() {
        return limit - open < PER_WORKER ? "; " + shortage() : "";
    }

    private String shortage() {
        return "this process has " + open + " of at most " + limit + " files open; raise ulimit -n";
    }
}
