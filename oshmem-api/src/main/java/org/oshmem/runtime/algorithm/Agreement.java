package org.oshmem.runtime.algorithm;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.util.Log;
import org.oshmem.spi.Candidate;

/** How a team's members make sure that they will all choose the same algorithms. Both steps are collective. */
record Agreement(Selection selection, TableTools tools) {
    void requireSameOffers() {
        String difference = differenceFromNextMember();
        if (tools.control().anyOf(difference != null)) {
            throw new McaException("The PEs chose different scoll algorithms; give them the same plugins and settings. "
                    + tools.control().firstProblem(difference));
        }
    }

    /** If each member agrees with the next, all agree, and none has to fetch every member's list. */
    private @Nullable String differenceFromNextMember() {
        List<Selection.Choice> choices = selection.choices();
        long fingerprint = selection.fingerprint();
        ByteBuffer mine = ByteBuffer.allocate(Long.BYTES * (1 + choices.size())).putLong(fingerprint);
        for (Selection.Choice choice : choices) {
            mine.putLong(choice.candidate().scratchBytes());
        }
        int next = (tools.group().myPe() + 1) % tools.group().nPes();
        ByteBuffer theirs = ByteBuffer.wrap(
                tools.control().gatherInOrder(new int[] {next}, mine.array()).getFirst());
        if (theirs.getLong() != fingerprint) {
            return "it differs from PE " + tools.group().worldPe(next) + ", and has " + choices + ".";
        }
        for (Selection.Choice choice : choices) {
            long theirBytes = theirs.getLong();
            if (theirBytes != choice.candidate().scratchBytes()) {
                return "the " + choice.candidate().collective() + " of " + choice + " asks for "
                        + choice.candidate().scratchBytes() + " bytes of scratch memory there, but for " + theirBytes
                        + " on PE " + tools.group().worldPe(next) + "; the size must be the same on all members.";
            }
        }
        return null;
    }

    /** Runs the candidates' steps of setting up, and drops those for which one fails on any member. */
    void setUp() {
        List<Candidate.SetUp> steps = selection.choices().stream()
                .flatMap(choice -> Stream.ofNullable(choice.candidate().setUp()))
                .distinct()
                .toList();
        for (Candidate.SetUp step : steps) {
            Optional<String> mine = LibraryThread.adoptingThreads(
                    () -> Optional.ofNullable(step.run(tools.team().gpuTeam().get())));
            String problem = tools.control().firstProblem(mine.orElse(null));
            Selection.Choice missed = problem == null ? null : selection.withdraw(step, problem);
            if (missed != null && tools.group().myPe() == 0) {
                Log.warn("A team of " + tools.group().nPes() + " does without " + missed + ", which a rule names: "
                        + problem + ".");
            }
        }
    }
}
