package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Waiter;

/** Says what each PE is doing, and who holds the others up. PEs that do the same share a line. */
final class StallReport {
    /** What every bootstrap carries as a failure's reason. */
    private static final int MAX_CHARS = 1900;

    private static final int MAX_RANGES = 20;

    private final Map<Integer, Whereabouts> answers;
    private final int nPes;
    private final int asked;

    /** Those that others wait for, likeliest cause first. */
    private final List<Integer> late;

    /** {@code wait} is the reporting PE's own, if it has one. */
    StallReport(Map<Integer, Whereabouts> answers, int nPes, @Nullable Wait wait) {
        this.answers = answers;
        this.nPes = nPes;
        this.asked = Math.min(nPes, RollCall.MAX_ASKED);
        this.late = late(wait)
                .boxed()
                .sorted(Comparator.comparingInt(this::innocence))
                .toList();
    }

    private IntStream late(@Nullable Wait wait) {
        Wait.TeamCall team = wait == null ? null : wait.team();
        if (team != null) {
            int[] behind = IntStream.of(team.members().worldPes())
                    .filter(pe -> pe < asked
                            && (!answers.containsKey(pe) || answers.get(pe).callsOnTeam() < team.number()))
                    .toArray();
            if (behind.length != 0) {
                return IntStream.of(behind);
            }
        }
        if (wait != null && wait.awaited() != Waiter.ANY_PE) {
            return IntStream.of(wait.awaited());
        }
        return IntStream.range(0, asked).filter(pe -> innocence(pe) < (wait == null ? 1 : 2));
    }

    private int innocence(int pe) {
        Whereabouts theirs = answers.get(pe);
        return theirs == null ? 0 : theirs.isWaiting() ? 2 : 1;
    }

    /** A PE that is late may only be waiting itself, so the chain is followed to its end. */
    int culprit(int otherwise) {
        OptionalInt silent =
                IntStream.range(0, asked).filter(pe -> innocence(pe) == 0).findFirst();
        int pe = silent.orElse(late.isEmpty() ? otherwise : late.getFirst());
        for (int step = 0;
                step < asked && answers.containsKey(pe) && answers.get(pe).awaited() != Waiter.ANY_PE;
                step++) {
            pe = answers.get(pe).awaited();
        }
        return pe;
    }

    /** PEs that each wait for the next, as in an earlier roll call, with no other thread to help; or none. */
    List<Integer> deadlock(Map<Integer, Whereabouts> earlier) {
        for (int start : answers.keySet()) {
            List<Integer> chain = new ArrayList<>();
            int pe = start;
            for (;
                    chain.size() < asked && isStuck(pe, earlier) && (chain.isEmpty() || pe != start);
                    pe = requireNonNull(answers.get(pe)).blockedBy()) {
                chain.add(pe);
            }
            // Within one call, a plugin's word on whom it waits for is only a hint.
            long callId = requireNonNull(answers.get(start)).callId();
            if (!chain.isEmpty()
                    && pe == start
                    && (callId == 0
                            || chain.stream()
                                    .anyMatch(other ->
                                            requireNonNull(answers.get(other)).callId() != callId))) {
                return chain;
            }
        }
        return List.of();
    }

    private boolean isStuck(int pe, Map<Integer, Whereabouts> earlier) {
        Whereabouts now = answers.get(pe);
        Whereabouts before = earlier.get(pe);
        return now != null
                && before != null
                && now.blockedBy() != Waiter.ANY_PE
                && now.blockedBy() == before.blockedBy()
                && now.waitId() == before.waitId()
                && (now == before || now.looks() != before.looks());
    }

    String text(String heading, boolean namesTheLate) {
        Map<String, List<Integer>> byText = new LinkedHashMap<>();
        // The late come first, in case the rest must be cut.
        for (int pe : Stream.concat(
                        late.stream().filter(one -> one < asked),
                        IntStream.range(0, asked).boxed())
                .distinct()
                .toList()) {
            Whereabouts theirs = answers.get(pe);
            String doing = theirs == null
                    ? "no answer: stopped, paused or out of reach"
                    : theirs.doing()
                            + (theirs.awaited() == Waiter.ANY_PE || theirs.callId() != 0
                                    ? ""
                                    : ", waiting for PE " + theirs.awaited());
            byText.computeIfAbsent(doing, _ -> new ArrayList<>()).add(pe);
        }
        String ending = !namesTheLate || late.isEmpty() ? "" : "\nNot arrived: " + names(late) + ".";
        StringBuilder text = new StringBuilder(heading).append(':');
        int leftOut = nPes - asked;
        for (Map.Entry<String, List<Integer>> group : byText.entrySet()) {
            String line = "\n  " + names(group.getValue()) + ": " + group.getKey();
            if (text.length() + line.length() + ending.length() < MAX_CHARS) {
                text.append(line);
            } else {
                leftOut += group.getValue().size();
            }
        }
        return text + (leftOut == 0 ? "" : "\n  and " + leftOut + " more PEs") + ending;
    }

    /** Such as "PEs 0-2, 5". */
    static String names(Collection<Integer> pes) {
        BitSet set = new BitSet();
        pes.forEach(set::set);
        StringJoiner ranges = new StringJoiner(", ", pes.size() == 1 ? "PE " : "PEs ", "");
        int first = set.nextSetBit(0);
        for (int count = 0; first >= 0 && count < MAX_RANGES; count++) {
            int end = set.nextClearBit(first);
            ranges.add(end == first + 1 ? "" + first : first + "-" + (end - 1));
            first = set.nextSetBit(end);
        }
        return ranges + (first < 0 ? "" : " and others");
    }
}
