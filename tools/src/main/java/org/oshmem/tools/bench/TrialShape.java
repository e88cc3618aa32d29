package org.oshmem.tools.bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The size of a team, and how it lies on the hosts. Shapes form series: the teams on one host, which grow by members,
 * and the teams with a given number of members on each host, which grow by hosts.
 *
 * @param isEven whether all hosts have equally many members; if not, the shape is in no series
 */
public record TrialShape(int pes, int hosts, boolean isEven) {
    /** By series, and within one by size. */
    static final Comparator<TrialShape> ORDER =
            Comparator.comparingInt(TrialShape::series).thenComparingInt(TrialShape::pes);

    /** Nothing is concluded about the sizes between two that differ by more than this factor. */
    private static final int MAX_STEP = 4;

    static TrialShape of(int hosts, int perHost) {
        return new TrialShape(hosts * perHost, hosts, true);
    }

    int perHost() {
        return pes / hosts;
    }

    private int series() {
        return !isEven ? Integer.MAX_VALUE : hosts == 1 ? 0 : perHost();
    }

    private int size() {
        return hosts == 1 ? pes : hosts;
    }

    /**
     * Whether an algorithm that wins on this shape and on that larger one can be trusted on those between. Many
     * algorithms take fewer steps on a power of two, so each kind of size in between must have been seen at an end.
     */
    boolean vouchesUpTo(TrialShape larger) {
        int low = size();
        int high = larger.size();
        if (!isEven || series() != larger.series() || high > MAX_STEP * low) {
            return false;
        }
        for (int between = low + 1; between < high; between++) {
            if (isPowerOfTwo(between) != isPowerOfTwo(low) && isPowerOfTwo(between) != isPowerOfTwo(high)) {
                return false;
            }
        }
        return true;
    }

    /** At most {@code count} sizes, from {@code top} down to 2, in the longest steps that can be vouched for. */
    static List<Integer> ladder(int top, int count) {
        List<Integer> sizes = new ArrayList<>();
        for (int size = top; size >= 2 && sizes.size() < count; ) {
            sizes.add(size);
            if (size <= 4) {
                size--;
            } else {
                size = isPowerOfTwo(size) ? size / 8 * 3 : Integer.highestOneBit(size) / 2;
            }
        }
        return sizes;
    }

    private static boolean isPowerOfTwo(int size) {
        return Integer.bitCount(size) == 1;
    }

    /** The fields of a rule for this series, from this shape to that one. */
    String fieldsUpTo(TrialShape last) {
        if (equals(last)) {
            return "pes=" + pes + " hosts=" + hosts
                    + (isEven && hosts > 1 && perHost() > 1 ? " pes_per_host=" + perHost() : "");
        }
        return "pes=" + pes + "-" + last.pes + " hosts="
                + (hosts == 1 ? "1" : hosts + "-" + last.hosts + " pes_per_host=" + perHost());
    }

    @Override
    public String toString() {
        return pes + " PEs on " + hosts + (hosts == 1 ? " host" : " hosts");
    }
}
