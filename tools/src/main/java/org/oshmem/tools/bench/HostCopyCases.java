package org.oshmem.tools.bench;

import java.util.List;
import org.oshmem.Span;

/** Copies between host and device memory. Only PE 0 copies, so that it has the bus to itself. */
final class HostCopyCases {
    static final List<Case> ALL = List.of(
            Case.sized("heap_to_device", row -> new Copies(row, row.dest(row.words), row.hostSource(row.words))),
            Case.sized("device_to_heap", row -> new Copies(row, row.hostDest(row.words), row.source(row.words))),
            Case.onArrays(
                    "array_to_device", row -> new Copies(row, row.dest(row.words), row.arraySource(arrayWords(row)))),
            Case.onArrays(
                    "device_to_array",
                    row -> new Copies(row, Buffers.arrayDest(arrayWords(row)), row.source(row.words))));

    private HostCopyCases() {}

    /** The other PEs need no array, and as threads they would fill the one Java heap with theirs. */
    private static long arrayWords(Buffers row) {
        return row.me == 0 ? row.words : 0;
    }

    private record Copies(Buffers row, Span<Double> dest, Span<Double> source) implements Case.Row {
        @Override
        public void run(long iterations) {
            for (long i = 0; row.me == 0 && i < iterations; i++) {
                dest.copyFrom(source);
            }
        }

        @Override
        public boolean isRight() {
            return row.me != 0 || Buffers.holdsSourceOf(0, dest);
        }
    }
}
