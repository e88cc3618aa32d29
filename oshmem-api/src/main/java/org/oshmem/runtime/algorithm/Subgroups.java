package org.oshmem.runtime.algorithm;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.spi.Subgroup;
import org.oshmem.spi.Waiter;

/** Makes the subgroups into which a team's algorithms divide it, and keeps them for others that divide it alike. */
final class Subgroups {
    private static final int NONE = -1;

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Made(int[] division, @Nullable Subgroup mine) {}

    private final TableTools tools;
    private final SetupGather control;
    private final Runnable beforeCommunicating;
    private final List<Made> made = new ArrayList<>();

    Subgroups(TableTools tools, Runnable beforeCommunicating) {
        this.tools = tools;
        this.control = tools.control();
        this.beforeCommunicating = beforeCommunicating;
    }

    /** For each member, the first that has its color. Equal divisions are then equal arrays. */
    int[] divide(IntUnaryOperator colorOf) {
        Map<Integer, Integer> firstByColor = new HashMap<>();
        int[] division = new int[tools.group().nPes()];
        int lastColor = NONE;
        int first = NONE;
        for (int pe = 0; pe < division.length; pe++) {
            int color = colorOf.applyAsInt(pe);
            if (color >= 0 && color != lastColor) { // neighbours mostly agree
                Integer known = firstByColor.putIfAbsent(color, pe);
                first = known == null ? pe : known;
                lastColor = color;
            }
            division[pe] = color < 0 ? NONE : first;
        }
        return division;
    }

    static boolean isWholeTeam(int[] division) {
        return Arrays.equals(division, new int[division.length]);
    }

    /** This member's part of a division, or null if it has none. Collective. */
    @Nullable
    Subgroup of(int[] division) {
        for (Made earlier : made) {
            if (Arrays.equals(earlier.division(), division)) {
                return earlier.mine();
            }
        }
        beforeCommunicating.run();
        requireSameOnAll(division);
        made.add(new Made(division, create(membersBeside(division))));
        return made.getLast().mine();
    }

    private void requireSameOnAll(int[] division) {
        byte[] hash = ByteBuffer.allocate(Integer.BYTES)
                .putInt(Arrays.hashCode(division))
                .array();
        int[] next = {(tools.group().myPe() + 1) % division.length};
        if (control.anyOf(!Arrays.equals(hash, control.gatherInOrder(next, hash).getFirst()))) {
            throw new McaException(
                    "the members disagree on the colors of a subgroup; its function must give all of them"
                            + " the same answers");
        }
    }

    private int[] membersBeside(int[] division) {
        int mine = division[tools.group().myPe()];
        int[] chosen = new int[division.length];
        int count = 0;
        for (int pe = 0; mine != NONE && pe < division.length; pe++) {
            if (division[pe] == mine) {
                chosen[count++] = pe;
            }
        }
        return Arrays.copyOf(chosen, count);
    }

    private @Nullable Subgroup create(int[] chosen) {
        long id = control.nextKey();
        Waiter waiter = new PartWaiter(tools.waiter(), chosen);
        Provider.Connection connection = tools.team().provider().connect(control, chosen, id, waiter);
        Subgroup mine = null;
        String problem = null;
        try {
            mine = connection == null ? null : assemble(id, chosen, connection, waiter);
        } catch (McaException | OutOfSymmetricMemoryException e) {
            problem = e.getMessage();
        }
        problem = control.firstProblem(problem);
        if (problem != null) {
            throw new McaException("a subgroup cannot be made: " + problem);
        }
        return mine;
    }

    private Subgroup assemble(long id, int[] chosen, Provider.Connection connection, Waiter waiter) {
        SetupGather own = connection.control();
        Part part = new Part(tools.group(), chosen, own.members().myPe(), connection.isMapped());
        return new AlgorithmTable(
                        MemorySpace.HOST, TableTools.unwatched(part, connection.spml(), waiter, own, tools.team()))
                .asSubgroup(pe -> chosen[pe], id);
    }
}
