package org.oshmem.runtime.stall;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/**
 * The one protocol by which stall detectors ask each other. Nothing in it blocks: {@link #poll} moves it along. A
 * question or an answer may be lost or be late by any time, so a question is repeated until it is answered or the
 * asker's patience ends. An answer is always made after its question was first asked, and proofs rely on nothing else.
 */
final class RollCall {
    /** A survey or a report of a larger job leaves the other PEs out. */
    static final int MAX_ASKED = 1024;

    /** PEs share the slots of a mailbox by their number modulo this. */
    private static final int MAX_SLOTS = 64;

    private static final int ANSWER_BYTES = 2 * Long.BYTES + Answer.MAX_BYTES;

    /** Takes a question. The result is polled until it gives the answer. */
    interface Answerer {
        Supplier<@Nullable Answer> receive(Question question);
    }

    /** A question that this PE has yet to answer. */
    private static final class Owed {
        final Question question;
        final Supplier<@Nullable Answer> answer;
        long lastAsked;

        Owed(Question question, Supplier<@Nullable Answer> answer) {
            this.question = question;
            this.answer = answer;
        }
    }

    /** The PEs of this PE's question that share one answer slot. They are asked one after another. */
    private static final class Line {
        final Deque<Integer> pes = new ArrayDeque<>();
        int attempts;
        long firstAsked;
        long lastAsked;
    }

    private record Inquiry(
            Question question,
            Map<Integer, Line> lines,
            long patienceNanos,
            SortedMap<Integer, Answer> answers,
            Consumer<SortedMap<Integer, Answer>> then) {}

    private final Members world;
    private final int slots;
    private final Mailbox questions;
    private final Mailbox answers;
    private final long periodNanos;
    private final Answerer answerer;
    private final IntConsumer waker;
    private final Map<Integer, Owed> owed = new HashMap<>();

    /** When a question of each purpose was last asked by any PE, this one included. */
    private final Map<Question.Purpose, Long> heardNanos = new EnumMap<>(Question.Purpose.class);

    /** The purposes for which a lower PE has asked since this PE last did. */
    private final Set<Question.Purpose> heardFromLower = EnumSet.noneOf(Question.Purpose.class);

    private @Nullable Inquiry inquiry;
    private long serial;
    private long answersSent;
    private long polledNanos;

    /** The time in which this PE has been polling. A pause of this JVM does not use up its patience. */
    private long runningNanos;

    /**
     * Uses {@link #bytes} of the region, from {@code offset} on.
     *
     * @param periodNanos the longest that a healthy PE takes to notice a question
     * @param waker is given each PE that has been asked
     */
    RollCall(
            Region region,
            long offset,
            Spml spml,
            Members world,
            long periodNanos,
            Answerer answerer,
            IntConsumer waker) {
        this.waker = waker;
        this.world = world;
        this.slots = Math.min(MAX_SLOTS, world.size());
        this.questions = new Mailbox(region, offset, slots, Question.BYTES, spml);
        this.answers = new Mailbox(region, offset + Mailbox.bytes(slots, Question.BYTES), slots, ANSWER_BYTES, spml);
        this.periodNanos = periodNanos;
        this.answerer = answerer;
    }

    static long bytes(int nPes) {
        int slots = Math.min(MAX_SLOTS, nPes);
        return Mailbox.bytes(slots, Question.BYTES) + Mailbox.bytes(slots, ANSWER_BYTES);
    }

    /** Those that a survey or a report asks. */
    List<Integer> everyone() {
        List<Integer> pes = new ArrayList<>();
        for (int pe = 0; pe < Math.min(world.size(), MAX_ASKED); pe++) {
            pes.add(pe);
        }
        return pes;
    }

    /** Starts asking, and drops the question that was under way. {@code then} gets the answers that came in time. */
    void ask(
            Question.Purpose purpose,
            long teamId,
            long callNumber,
            Collection<Integer> pes,
            long patienceNanos,
            Consumer<SortedMap<Integer, Answer>> then) {
        Map<Integer, Line> lines = new HashMap<>();
        for (int pe : pes) {
            lines.computeIfAbsent(pe % slots, _ -> new Line()).pes.add(pe);
        }
        Question question = new Question(world.myPe(), ++serial, purpose, teamId, callNumber);
        Inquiry started = new Inquiry(question, lines, patienceNanos, new TreeMap<>(), then);
        inquiry = started;
        heardNanos.put(purpose, polledNanos);
        heardFromLower.remove(purpose);
        for (Line line : lines.values()) {
            askNext(started, line);
        }
    }

    void dropQuestion() {
        inquiry = null;
    }

    /** The purpose of this PE's question that is under way, if one is. */
    Question.@Nullable Purpose asking() {
        return inquiry == null ? null : inquiry.question().purpose();
    }

    /** Whether it has something under way, and should be polled again soon. */
    boolean isBusy() {
        return inquiry != null || !owed.isEmpty();
    }

    /** Whether {@link #poll} has anything to do. It allocates nothing. */
    boolean hasWork() {
        for (int slot = 0; slot < slots; slot++) {
            if (questions.hasMail(slot)) {
                return true;
            }
        }
        return isBusy();
    }

    /** Whether any PE has asked for that purpose at that time or later. */
    boolean hasHeardSince(Question.Purpose purpose, long nanos) {
        Long heard = heardNanos.get(purpose);
        return heard != null && heard - nanos >= 0;
    }

    /** When several PEs ask at once, only the lowest should report. */
    boolean isLowestAsker(Question.Purpose purpose) {
        return !heardFromLower.contains(purpose);
    }

    void poll(long nowNanos) {
        runningNanos += Math.clamp(nowNanos - polledNanos, 0, 2 * periodNanos);
        polledNanos = nowNanos;
        for (int slot = 0; slot < slots; slot++) {
            byte[] message = questions.receive(slot);
            if (message != null) {
                receive(Question.of(message));
            }
        }
        if (!owed.isEmpty()) {
            owed.values().removeIf(this::settle);
        }
        if (inquiry != null) {
            advance(inquiry);
        }
    }

    private long retryNanos() {
        return 4 * periodNanos;
    }

    private void receive(Question question) {
        Owed debt = owed.get(question.asker());
        if (debt == null || debt.question.serial() < question.serial()) {
            debt = new Owed(question, answerer.receive(question));
            owed.put(question.asker(), debt);
            heardNanos.put(question.purpose(), polledNanos);
            if (question.asker() < world.myPe()) {
                heardFromLower.add(question.purpose());
            }
        }
        debt.lastAsked = runningNanos;
    }

    /** Answers if it can. Returns true once the question is answered, or the asker has stopped repeating it. */
    private boolean settle(Owed debt) {
        Answer answer = debt.answer.get();
        if (answer == null) {
            return runningNanos - debt.lastAsked > 4 * retryNanos();
        }
        ByteBuffer out = ByteBuffer.allocate(ANSWER_BYTES);
        // The count makes a repeated answer differ from the first, so that the asker notices it.
        out.putLong(debt.question.serial()).putInt(world.myPe()).putInt((int) ++answersSent);
        answer.write(out);
        answers.send(world.myPe() % slots, Arrays.copyOf(out.array(), out.position()), debt.question.asker());
        return true;
    }

    private void advance(Inquiry current) {
        boolean isDone = true;
        for (Map.Entry<Integer, Line> entry : current.lines().entrySet()) {
            Line line = entry.getValue();
            if (!line.pes.isEmpty()) {
                boolean hasAnswered = collect(current, entry.getKey(), line.pes.element());
                if (hasAnswered || (line.attempts > 0 && runningNanos - line.firstAsked > current.patienceNanos())) {
                    line.pes.remove();
                    line.attempts = 0;
                }
                askNext(current, line);
                isDone &= line.pes.isEmpty();
            }
        }
        if (isDone) {
            inquiry = null;
            current.then().accept(current.answers());
        }
    }

    /** Asks the first PE of the line, if it has not been asked yet or it is time to ask again. */
    private void askNext(Inquiry current, Line line) {
        if (!line.pes.isEmpty() && (line.attempts == 0 || runningNanos - line.lastAsked >= retryNanos())) {
            line.firstAsked = line.attempts == 0 ? runningNanos : line.firstAsked;
            line.lastAsked = runningNanos;
            questions.send(world.myPe() % slots, current.question().toBytes(line.attempts++), line.pes.element());
            waker.accept(line.pes.element());
        }
    }

    private boolean collect(Inquiry current, int slot, int pe) {
        byte[] message = answers.receive(slot);
        if (message == null) {
            return false;
        }
        ByteBuffer in = ByteBuffer.wrap(message);
        if (in.getLong() != current.question().serial() || in.getInt() != pe) {
            return false;
        }
        current.answers().put(pe, Answer.read(in.position(in.position() + Integer.BYTES)));
        return true;
    }
}
