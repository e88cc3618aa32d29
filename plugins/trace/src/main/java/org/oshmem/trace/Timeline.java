package org.oshmem.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.oshmem.spi.Event;

/**
 * A PE's calls in the Trace Event Format's array form, which Perfetto opens even without the closing bracket. The file
 * is only ever appended to. Not thread-safe.
 */
final class Timeline {
    private static final int SMALLEST_CAP = 16 << 10;

    /** Space reserved for the final records, which say why the timeline stops. */
    private static final int MARKS_ROOM = 8 << 10;

    private static final int BUFFER = 32 << 10;

    /** When a PE has seen this many call sites, it numbers them afresh. */
    private static final int MAX_SITES = 4096;

    private static final StackTraceElement NOT_IN_THE_PROGRAM = new StackTraceElement("", "", null, 0);

    private static final byte[] TS = ",\"ts\":".getBytes(UTF_8);
    private static final byte[] DUR = ",\"dur\":".getBytes(UTF_8);
    private static final byte[] BYTES = ",\"args\":{\"bytes\":".getBytes(UTF_8);
    private static final byte[] PEER = ",\"peer\":".getBytes(UTF_8);
    private static final byte[] TEAM = ",\"team\":".getBytes(UTF_8);
    private static final byte[] FIRST = ",\"first\":".getBytes(UTF_8);
    private static final byte[] MEMBERS = ",\"members\":".getBytes(UTF_8);
    private static final byte[] NUMBER = ",\"number\":".getBytes(UTF_8);
    private static final byte[] ROOT = ",\"root\":true".getBytes(UTF_8);
    private static final byte[] SITE = ",\"site\":".getBytes(UTF_8);
    private static final byte[] ONE_IN = ",\"oneIn\":".getBytes(UTF_8);
    private static final byte[] END = "}}".getBytes(UTF_8);

    private final Header header;
    private final OutputStream out;
    private final long cap;
    private final Consumer<IOException> onBroken;
    private final JsonText pending;

    /**
     * A fixed-size cache of the threads whose names have been written, indexed by the low bits of their ids. A
     * collision only writes a name again.
     */
    private final long[] named = new long[64];

    private final Map<StackTraceElement, Integer> siteIds = new HashMap<>();
    private final SiteSampler sampler;

    private long written;
    private long calls;
    private boolean isFull;
    private boolean isBroken;

    Timeline(Header header, OutputStream out, long cap, Consumer<IOException> onBroken) throws IOException {
        this.header = header;
        this.out = out;
        this.cap = Math.max(cap, SMALLEST_CAP);
        this.onBroken = onBroken;
        sampler = new SiteSampler(header.originNanos);
        pending = header.begin("oshmem_trace");
        metadata("process_name")
                .raw(",\"args\":{\"name\":")
                .string(header.processName())
                .raw(END);
        metadata("process_sort_index")
                .raw(",\"args\":{\"sort_index\":")
                .number(header.pe)
                .raw(END);
        write();
    }

    void add(CallKind kind, Event event) {
        if (isFull || isBroken) {
            return;
        }
        int before = pending.length();
        int tid = nameThread();
        long oneIn = sampler.pick(event);
        int site = oneIn > 0 ? nameSite() : 0;
        pending.raw(kind.recordPrefix).number(tid);
        pending.raw(TS).micros(event.startNanos() - header.originNanos);
        pending.raw(DUR).micros(event.endNanos() - event.startNanos());
        pending.raw(BYTES).number(event.bytes());
        if (event.collective() != null) {
            addCollective(kind, event);
        } else if (event.peer() != Event.NO_PEER) {
            pending.raw(PEER).number(event.peer());
        }
        if (oneIn > 0) {
            pending.raw(SITE).number(site);
        }
        if (oneIn > 1) {
            pending.raw(ONE_IN).number(oneIn);
        }
        pending.raw(END);
        if (written + pending.length() > cap - MARKS_ROOM) {
            pending.cutTo(before);
            isFull = true;
            mark("timeline_full", event.startNanos())
                    .raw("\"maxBytes\":")
                    .number(cap)
                    .raw(END);
            return;
        }
        calls++;
        if (pending.length() >= BUFFER) {
            flush();
        }
    }

    private void addCollective(CallKind kind, Event event) {
        pending.raw(kind.algorithmField);
        pending.raw(TEAM).number(event.teamId());
        pending.raw(FIRST).number(event.team().worldPe(0)); // teams with no PE in common may have the same id
        pending.raw(MEMBERS).number(event.team().nPes());
        pending.raw(NUMBER).number(event.number());
        if (event.root() == event.team().myPe()) {
            pending.raw(ROOT);
        }
    }

    /** Writes the calling thread's name if it is new, and returns its id, cut to the 31 bits that Perfetto accepts. */
    private int nameThread() {
        Thread thread = Thread.currentThread();
        long id = thread.threadId();
        int tid = (int) (id & Integer.MAX_VALUE);
        if (named[tid % named.length] != id) {
            named[tid % named.length] = id;
            String name = thread.getName().isEmpty() ? "thread " + id : thread.getName();
            metadata("thread_name")
                    .raw(",\"tid\":")
                    .number(tid)
                    .raw(",\"args\":{\"name\":")
                    .string(name)
                    .raw(END);
        }
        return tid;
    }

    /** Finds the program's line that made the current call, writes it if it is new, and returns its id. */
    private int nameSite() {
        StackTraceElement site = ProgramFrames.innermost().orElse(NOT_IN_THE_PROGRAM);
        Integer known = siteIds.get(site);
        if (known != null) {
            return known;
        }
        if (siteIds.size() == MAX_SITES) {
            siteIds.clear();
        }
        int id = siteIds.size();
        siteIds.put(site, id);
        metadata("call_site")
                .raw(",\"args\":{\"site\":")
                .number(id)
                .raw(",\"class\":")
                .string(site.getClassName())
                .raw(",\"method\":")
                .string(site.getMethodName())
                .raw(",\"file\":")
                .string(Objects.requireNonNullElse(site.getFileName(), ""))
                .raw(",\"line\":")
                .number(Math.max(0, site.getLineNumber()))
                .raw(END);
        return id;
    }

    void jobFailed(int culprit, String reason) {
        mark("job_failed", System.nanoTime())
                .raw("\"culprit\":")
                .number(culprit)
                .raw(",\"reason\":")
                .string(reason)
                .raw(END);
    }

    void close(long allCalls) {
        mark("pe_closed", System.nanoTime())
                .raw("\"callsLeftOut\":")
                .number(allCalls - calls)
                .raw("}}\n]\n");
        flush();
        try {
            out.close();
        } catch (IOException e) {
            stopWriting(e); // NFS may report a full disk only on close
        }
    }

    private JsonText metadata(String name) {
        return pending.raw(",\n{\"ph\":\"M\",\"name\":")
                .string(name)
                .raw(",\"pid\":")
                .number(header.pid);
    }

    private JsonText mark(String name, long nanos) {
        return pending.raw(",\n{\"ph\":\"i\",\"s\":\"p\",\"name\":")
                .string(name)
                .raw(",\"pid\":")
                .number(header.pid)
                .raw(TS)
                .micros(nanos - header.originNanos)
                .raw(",\"args\":{");
    }

    void flush() {
        try {
            if (!isBroken && pending.length() > 0) {
                write();
            }
        } catch (IOException e) {
            stopWriting(e);
        }
    }

    private void write() throws IOException {
        written += pending.length();
        pending.drainTo(out);
    }

    /**
     * Stops writing after an error. The file may now end in the middle of a record, and appending more would make it
     * unreadable.
     */
    private void stopWriting(IOException cause) {
        if (!isBroken) {
            isBroken = true;
            onBroken.accept(cause);
        }
    }
}
