package org.oshmem.runtime.transport;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.util.Parcel;

/**
 * What one PE tells all the others in a round of a {@link Handshake}.
 *
 * @param problem why this PE cannot go on
 * @param probeFailure why the first probe that failed on this PE did
 * @param unreachable the peers whose probes failed on this PE
 * @param enclosure what the handshake carries for its caller
 * @param transports in the order of priority
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Card(
        @Nullable String problem,
        @Nullable String probeFailure,
        BitSet unreachable,
        byte[] enclosure,
        List<Entry> transports) {
    /** One transport, with the name of its component. */
    record Entry(
            String name,
            boolean supportsQuickStart,
            boolean hasDetour,
            byte @Nullable [] probe,
            byte @Nullable [] address) {}

    byte[] toBytes() {
        Parcel parcel = new Parcel()
                .add(problem)
                .add(probeFailure)
                .add(unreachable.toByteArray())
                .add(enclosure);
        for (Entry entry : transports) {
            parcel.add(entry.name)
                    .add(new byte[entry.supportsQuickStart ? 1 : 0])
                    .add(new byte[entry.hasDetour ? 1 : 0])
                    .add(entry.probe)
                    .add(entry.address);
        }
        return parcel.toBytes();
    }

    static Card parse(byte[] bytes) {
        Parcel.Reader in = new Parcel.Reader(bytes);
        String problem = in.textOrNull();
        String probeFailure = in.textOrNull();
        BitSet unreachable = BitSet.valueOf(in.bytes());
        byte[] enclosure = in.bytes();
        List<Entry> transports = new ArrayList<>();
        while (in.hasMore()) {
            transports.add(new Entry(
                    in.text(), in.bytes().length != 0, in.bytes().length != 0, in.bytesOrNull(), in.bytesOrNull()));
        }
        return new Card(problem, probeFailure, unreachable, enclosure, transports);
    }

    List<String> names() {
        List<String> names = new ArrayList<>();
        for (Entry entry : transports) {
            names.add(entry.name);
        }
        return names;
    }

    boolean hasSameNames(Card other) {
        boolean areSame = transports.size() == other.transports.size();
        for (int i = 0; areSame && i < transports.size(); i++) {
            areSame = transports.get(i).name.equals(other.transports.get(i).name);
        }
        return areSame;
    }

    @Nullable
    Entry entry(String name) {
        for (Entry entry : transports) {
            if (entry.name.equals(name)) {
                return entry;
            }
        }
        return null;
    }

    boolean hasDetour() {
        return transports.stream().anyMatch(Entry::hasDetour);
    }

    boolean hasAddress() {
        for (Entry entry : transports) {
            if (entry.address != null) {
                return true;
            }
        }
        return false;
    }
}
