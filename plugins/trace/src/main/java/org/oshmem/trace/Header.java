package org.oshmem.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.oshmem.spi.Job;

/** The first record of each file: the format's version, the PE that wrote it, and the origin of its clock. */
final class Header {
    /** Increase this only for a change that an older reader would misread. Readers skip new records and fields. */
    private static final int VERSION = 1;

    private static final int MAX_NAME = 200;

    final long originNanos = System.nanoTime();
    final int pe;
    final int pid;
    private final byte[] args;
    private final String host = clip(hostName());

    Header(Job job) {
        long wallMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        pe = job.myPe();
        pid = pe + 1; // to Perfetto, process 0 is the kernel's idle task
        int clock = 0;
        while (clock < pe && !job.sharesHost(clock)) {
            clock++;
        }
        args = new JsonText()
                .raw("{\"version\":")
                .number(VERSION)
                .raw(",\"pe\":")
                .number(pe)
                .raw(",\"pes\":")
                .number(job.nPes())
                .raw(",\"program\":")
                .string(clip(ProgramFrames.outermostClass())) // not the command line, which may hold secrets
                .raw(",\"host\":")
                .string(host)
                .raw(",\"clock\":")
                .number(clock)
                .raw(",\"originNanos\":")
                .number(originNanos)
                .raw(",\"originUnixMicros\":")
                .number(wallMicros)
                .raw("}")
                .toBytes();
    }

    /** Opens the file's JSON array with the header record. Each later record must start with a comma. */
    JsonText begin(String kind) {
        return new JsonText()
                .raw("[{\"ph\":\"M\",\"name\":")
                .string(kind)
                .raw(",\"pid\":")
                .number(pid)
                .raw(",\"args\":")
                .raw(args)
                .raw("}");
    }

    String processName() {
        return host.isEmpty() ? "PE " + pe : "PE " + pe + " on " + host;
    }

    private static String clip(String name) {
        return name.substring(0, Math.min(name.length(), MAX_NAME));
    }

    /** Avoids InetAddress, which may block on a DNS lookup. */
    private static String hostName() {
        try (InputStream in = new FileInputStream("/proc/sys/kernel/hostname")) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            return System.getenv().getOrDefault("HOSTNAME", System.getenv().getOrDefault("COMPUTERNAME", ""));
        }
    }
}
