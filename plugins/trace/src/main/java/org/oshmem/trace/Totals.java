package org.oshmem.trace;

import java.util.ArrayList;
import java.util.List;
import org.oshmem.spi.Event;
import org.oshmem.spi.Group;

/** Sums over all of a PE's calls, whether or not the timeline had room for them. Not thread-safe. */
final class Totals {
    private final Header header;
    private final List<CallKind> kinds = new ArrayList<>();
    private final long[] sent;
    private final long[] fetched;
    private final long[] contributed;
    private long calls;

    Totals(Header header, int nPes) {
        this.header = header;
        sent = new long[nPes];
        fetched = new long[nPes];
        contributed = new long[nPes];
    }

    long calls() {
        return calls;
    }

    CallKind add(Event event) {
        CallKind kind = kindOf(event);
        long bytes = event.bytes();
        calls++;
        kind.count(bytes, event.endNanos() - event.startNanos());
        if (bytes == 0) {
            return kind;
        }
        if (event.collective() != null) {
            Group team = event.team();
            for (int member = 0; member < team.nPes(); member++) {
                contributed[team.worldPe(member)] += event.bytesFor(member);
            }
        } else if (event.peer() != Event.NO_PEER) {
            switch (kind.name) {
                case "put", "atomic", "send" -> sent[event.peer()] += bytes;
                case "get" -> fetched[event.peer()] += bytes;
                default -> {} // a recv is counted as the other PE's send
            }
        }
        return kind;
    }

    /** A program uses a handful of kinds, so a search beats a hash of three keys. */
    private CallKind kindOf(Event event) {
        String name = event.name();
        String algorithm = event.collective() == null ? "" : event.algorithm();
        for (int i = 0; i < kinds.size(); i++) {
            CallKind kind = kinds.get(i);
            if (kind.space == event.space() && kind.name.equals(name) && kind.algorithm.equals(algorithm)) {
                return kind;
            }
        }
        kinds.add(new CallKind(name, algorithm, event.space(), header.pid));
        return kinds.getLast();
    }

    JsonText toJson() {
        JsonText json = header.begin("oshmem_totals");
        for (CallKind kind : kinds) {
            begin(json, "calls", kind)
                    .raw(",\"calls\":")
                    .number(kind.calls)
                    .raw(",\"bytes\":")
                    .number(kind.bytes)
                    .raw(",\"nanos\":")
                    .number(kind.nanos)
                    .raw("}}");
            for (int power = 0; power < kind.sizes.length; power++) {
                if (kind.sizes[power] > 0) {
                    begin(json, "sizes", kind)
                            .raw(",\"upTo\":")
                            .number(1L << power)
                            .raw(",\"calls\":")
                            .number(kind.sizes[power])
                            .raw("}}");
                }
            }
        }
        for (int pe = 0; pe < sent.length; pe++) {
            if ((sent[pe] | fetched[pe] | contributed[pe]) != 0) {
                json.raw(",\n{\"ph\":\"M\",\"name\":\"traffic\",\"args\":{\"peer\":")
                        .number(pe)
                        .raw(",\"sent\":")
                        .number(sent[pe])
                        .raw(",\"fetched\":")
                        .number(fetched[pe])
                        .raw(",\"contributed\":")
                        .number(contributed[pe])
                        .raw("}}");
            }
        }
        return json.raw("\n]\n");
    }

    private static JsonText begin(JsonText json, String record, CallKind kind) {
        return json.raw(",\n{\"ph\":\"M\",\"name\":")
                .string(record)
                .raw(",\"args\":{\"call\":")
                .string(kind.name)
                .raw(kind.algorithmField)
                .raw(",\"space\":")
                .string(kind.space.toString());
    }
}
