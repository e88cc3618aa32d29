package org.oshmem.runtime.algorithm;

import static java.util.Objects.requireNonNull;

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
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Subgroup;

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
        for (int pe = 0; pe < division.length; pe++) {
            int color = colorOf.applyAsInt(pe);
            firstByColor.putIfAbsent(color, pe);
            division[pe] = color < 0 ? NONE : firstByColor.getOrDefault(color, pe);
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
        long bytes = ByteSizes.roundUp(TeamControl.bytes(chosen.length), ByteSizes.PAGE);
        SymmetricRegion region =
                tools.team().transports().get(MemorySpace.HOST).createRegion(control, chosen, bytes, ByteSizes.PAGE);
        Subgroup mine = null;
        String problem = null;
        try {
            if (region != null) {
                tools.team().scratchOwner().accept(region);
                mine = assemble(id, chosen, region);
            }
        } catch (McaException | OutOfSymmetricMemoryException e) {
            problem = e.getMessage();
        }
        problem = control.firstProblem(problem);
        if (problem != null) {
            throw new McaException("a subgroup cannot be made: " + problem);
        }
        return mine;
    }

    private Subgroup assemble(long id, int[] chosen, SymmetricRegion region) {
        Members members = requireNonNull(control.members().select(chosen));
        Part part = new Part(tools.group(), tools.waiter(), chosen, members.myPe(), region.isMappedByAll);
        Spml spml = tools.team().router().apply(members);
        TeamControl own =
                new TeamControl(members, id, region, spml, tools.team().stamp(), part);
        // Monitors see the program's calls only.
        AlgorithmTable table = new AlgorithmTable(
                MemorySpace.HOST,
                new TableTools(part, spml, part, own, tools.team(), (_, plain) -> plain, (_, plain) -> plain));
        return new RuntimeSubgroup(
                part,
                pe -> chosen[pe],
                id,
                tools.team().stamp(),
                (kind, call) -> table.lookUp(kind, call).algorithm().run(call));
    }
}
