package org.oshmem.runtime.stall;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.waiting.WaitRecord;
import org.oshmem.spi.Waiter;

/** Says what each PE is doing, and who holds the others up. PEs that do the same share a line. */
final class StallReport {
    /** Every bootstrap can carry this much as the reason for a failure. */
    private static final int MAX_CHARS = 1900;

    private static final int MAX_RANGES = 20;

    /** How likely a PE is to be the cause of a stall, from the likeliest down. */
    private static final int SILENT = 0;

    private static final int RUNNING = 1;
    private static final int WAITING = 2;

    private final Map<Integer, Answer> answers;
    private final int nPes;
    private final int asked;

    /** Those that others wait for, likeliest cause first. */
    private final List<Integer> late = new ArrayList<>();

    private StallReport(Map<Integer, Answer> answers, int nPes) {
        this.answers = answers;
        this.nPes = nPes;
        this.asked = Math.min(nPes, RollCall.MAX_ASKED);
    }

    /** A report that names nobody as late. */
    static StallReport ofAll(Map<Integer, Answer> answers, int nPes) {
        return new StallReport(answers, nPes);
    }

    /**
     * A report from the view of one PE.
     *
     * @param wait its own wait, if it has one
     * @param team the members of the collective call that it waits in, whose answers tell of that team; or null
     * @param callNumber the number of that call
     */
    static StallReport ofWait(
            Map<Integer, Answer> answers,
            int nPes,
            @Nullable WaitRecord wait,
            @Nullable Members team,
            long callNumber) {
        StallReport report = new StallReport(answers, nPes);
        report.findLate(wait, team, callNumber);
        report.late.sort(Comparator.comparingInt(report::state));
        return report;
    }

    private void findLate(@Nullable WaitRecord wait, @Nullable Members team, long callNumber) {
        for (int pe : team == null ? new int[0] : team.worldPes()) {
            Answer theirs = answers.get(pe);
            long latest = theirs == null ? 0 : theirs.calls().latest();
            if (pe < asked && latest != CallStatus.UNKNOWN && latest < callNumber) {
                late.add(pe);
            }
        }
        if (late.isEmpty() && wait != null && wait.awaited != Waiter.ANY_PE) {
            late.add(wait.awaited);
        } else if (late.isEmpty()) {
            IntStream.range(0, asked)
                    .filter(pe -> state(pe) < (wait == null ? RUNNING : WAITING))
                    .forEach(late::add);
        }
    }

    private int state(int pe) {
        Answer theirs = answers.get(pe);
        return theirs == null ? SILENT : theirs.activity().isWaiting() ? WAITING : RUNNING;
    }

    private int awaitedBy(int pe) {
        Answer theirs = answers.get(pe);
        return theirs == null ? Waiter.ANY_PE : theirs.activity().awaited();
    }

    /** A PE that is late may only be waiting itself, so the chain is followed to its end. */
    int culprit(int otherwise) {
        int pe = IntStream.range(0, asked)
                .filter(one -> state(one) == SILENT)
                .findFirst()
                .orElse(late.isEmpty() ? otherwise : late.getFirst());
        for (int step = 0; step < asked && awaitedBy(pe) != Waiter.ANY_PE; step++) {
            pe = awaitedBy(pe);
        }
        return pe;
    }

    String text(String heading) {
        // The late come first, in case the rest must be cut.
        Set<Integer> inOrder = new LinkedHashSet<>(late);
        inOrder.removeIf(pe -> pe >= asked);
        IntStream.range(0, asked).forEach(inOrder::add);
        Map<String, List<Integer>> byLine = new LinkedHashMap<>();
        for (int pe : inOrder) {
            byLine.computeIfAbsent(lineOf(pe), _ -> new ArrayList<>()).add(pe);
        }
        String ending = late.isEmpty() ? "" : "\nNot arrived: " + names(late) + ".";
        StringBuilder text = new StringBuilder(heading).append(':');
        int leftOut = nPes - asked;
        for (Map.Entry<String, List<Integer>> group : byLine.entrySet()) {
            String line = "\n  " + names(group.getValue()) + ": " + group.getKey();
            if (text.length() + line.length() + ending.length() < MAX_CHARS) {
                text.append(line);
            } else {
                leftOut += group.getValue().size();
            }
        }
        return text + (leftOut == 0 ? "" : "\n  and " + leftOut + " more PEs") + ending;
    }

    private String lineOf(int pe) {
        Answer theirs = answers.get(pe);
        if (theirs == null) {
            return "no answer: stopped, paused or out of reach";
        }
        PeActivity activity = theirs.activity();
        boolean namesPeer = activity.awaited() != Waiter.ANY_PE && !activity.isInCollective();
        return activity.doing() + (namesPeer ? ", waiting for PE " + activity.awaited() : "");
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
