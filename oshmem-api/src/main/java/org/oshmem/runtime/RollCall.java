package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/** Questions and answers between the PEs' {@link Sentinel}s. Both are posted, so a PE that has stopped holds nobody up. */
final class RollCall {
    /** A larger job's report leaves the rest out. */
    static final int MAX_ASKED = 1024;

    private static final int SLOTS = 64;
    private static final long QUESTION_BYTES = 2 * Long.BYTES;
    private static final long ANSWER_BYTES = Long.BYTES + Whereabouts.BYTES;
    private static final long POLL_NANOS = 10_000_000;

    /** Why a PE asks. */
    enum Purpose {
        DEADLOCK,
        WARNING,
        TIMEOUT
    }

    /** Answers a question. */
    interface Answerer {
        Whereabouts answer(int asker, Purpose purpose, long teamId);
    }

    private static final List<Purpose> PURPOSES = List.of(Purpose.values());

    private final Region region;
    private final long questions;
    private final long answers;
    private final Spml spml;
    private final Members world;
    private final Answerer answerer;
    private final long[] answered;
    private long asked;

    RollCall(Region region, long offset, Spml spml, Members world, Answerer answerer) {
        this.region = region;
        this.answered = new long[Math.min(SLOTS, world.size())];
        this.questions = offset;
        this.answers = offset + answered.length * QUESTION_BYTES;
        this.spml = spml;
        this.world = world;
        this.answerer = answerer;
    }

    static long bytes(int nPes) {
        return Math.min(SLOTS, nPes) * (QUESTION_BYTES + ANSWER_BYTES);
    }

    void answerQuestions() {
        for (int slot = 0; slot < answered.length; slot++) {
            long at = questions + slot * QUESTION_BYTES;
            long question = Segments.getAcquire(region.segment(), at); // pairs with the flag of the asker's post
            if (question != answered[slot]) {
                answered[slot] = question;
                int asker = (int) question;
                Whereabouts mine = answerer.answer(
                        asker,
                        PURPOSES.get((int) (question >> 32) & 3),
                        region.segment().get(JAVA_LONG, at + Long.BYTES));
                post(
                        answers + world.myPe() % SLOTS * ANSWER_BYTES,
                        MemorySegment.ofArray(mine.toBytes()),
                        question,
                        asker);
            }
        }
    }

    private void post(long at, MemorySegment data, long flag, int pe) {
        spml.post(region, at + Long.BYTES, Memory.of(data), 0, data.byteSize(), at, flag, pe);
    }

    /** Asks the first {@link #MAX_ASKED} PEs. Those that do not answer in time are left out. */
    SortedMap<Integer, Whereabouts> ask(Purpose purpose, long teamId, long patienceNanos, BooleanSupplier goesOn) {
        SortedMap<Integer, Whereabouts> all = new TreeMap<>();
        for (int first = 0; first < Math.min(world.size(), MAX_ASKED) && goesOn.getAsBoolean(); first += SLOTS) {
            long question = (++asked << 2 | PURPOSES.indexOf(purpose)) << 32 | world.myPe();
            Set<Integer> silent = new HashSet<>();
            for (int pe = first; pe < Math.min(world.size(), first + SLOTS); pe++) {
                silent.add(pe);
                post(
                        questions + world.myPe() % SLOTS * QUESTION_BYTES,
                        MemorySegment.ofArray(new long[] {teamId}),
                        question,
                        pe);
            }
            // Polls are counted, not time: this JVM may have been paused itself.
            for (long poll = 0;
                    !silent.isEmpty() && poll < patienceNanos / POLL_NANOS && goesOn.getAsBoolean();
                    poll++) {
                LockSupport.parkNanos(POLL_NANOS);
                answerQuestions();
                silent.removeIf(pe -> collect(pe, question, all));
            }
        }
        return all;
    }

    private boolean collect(int pe, long question, Map<Integer, Whereabouts> all) {
        long at = answers + pe % SLOTS * ANSWER_BYTES;
        boolean hasCome =
                Segments.getAcquire(region.segment(), at) == question; // pairs with the flag of the answer's post
        if (hasCome) {
            all.put(
                    pe,
                    Whereabouts.of(region.segment()
                            .asSlice(at + Long.BYTES, Whereabouts.BYTES)
                            .toArray(JAVA_BYTE)));
        }
        return hasCome;
    }
}
