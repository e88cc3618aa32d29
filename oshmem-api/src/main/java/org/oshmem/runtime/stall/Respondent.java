package org.oshmem.runtime.stall;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.waiting.QueueThread;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitRecord;
import org.oshmem.runtime.waiting.WaitRegistry;

/** Answers the other PEs' questions about this PE: which calls it has made, what it is doing, and what blocks it. */
final class Respondent implements RollCall.Answerer {
    private final WaitRegistry waits;
    private final CallHistories histories;
    private final Supplier<List<Thread>> programThreads;
    private final LongSupplier clock;

    /** The thread that started the PE. A report says where it is when no thread waits. */
    private final Thread mainThread = Thread.currentThread();

    /** The program has closed this PE, and its non-blocking calls have finished. Its streams may not have. */
    final Departure ofHost;

    /** Its streams have finished too. */
    final Departure ofAll;

    Respondent(WaitRegistry waits, CallHistories histories, Supplier<List<Thread>> programThreads, LongSupplier clock) {
        this.waits = waits;
        this.histories = histories;
        this.programThreads = programThreads;
        this.clock = clock;
        this.ofHost = new Departure(waits);
        this.ofAll = new Departure(waits);
    }

    @Override
    public Supplier<@Nullable Answer> receive(Question question) {
        Question.Purpose purpose = question.purpose();
        BooleanSupplier isReady;
        if (ofHost.hasBegun() && (purpose == Question.Purpose.DEPARTURE || purpose == Question.Purpose.SURVEY)) {
            isReady = (ofAll.hasBegun() ? ofAll : ofHost).complete();
        } else if (purpose == Question.Purpose.FLUSH) {
            isReady = waits.askForFlush();
        } else if (purpose == Question.Purpose.RECHECK || purpose == Question.Purpose.SUSPICION) {
            return afterNextCheck(question);
        } else {
            isReady = () -> true;
        }
        return () -> isReady.getAsBoolean() ? answer(question, blockingWaits()) : null;
    }

    /** Answers once every wait has been checked again, or, with no blockage, once one of them is over. */
    private Supplier<@Nullable Answer> afterNextCheck(Question question) {
        List<WaitRecord> blocking = blockingWaits();
        List<BooleanSupplier> unchecked = new ArrayList<>();
        for (WaitRecord wait : blocking) {
            unchecked.add(wait.nextCheck());
        }
        waits.rouse();
        return () -> {
            unchecked.removeIf(BooleanSupplier::getAsBoolean);
            if (unchecked.isEmpty()) {
                return answer(question, blocking);
            }
            return blockingWaits().containsAll(blocking) ? null : answer(question, List.of());
        };
    }

    private Answer answer(Question question, List<WaitRecord> blocking) {
        boolean hasLeft = ofAll.isComplete();
        boolean hasHostLeft = hasLeft || ofHost.isComplete();
        CallHistory history = histories.of(question.teamId());
        CallStatus calls = history == null ? CallStatus.unknown() : history.status(question.callNumber());
        if (question.purpose() == Question.Purpose.CALLS || question.purpose() == Question.Purpose.DEPARTURE) {
            // These are frequent, so they are spared the stack trace and the list of threads.
            return new Answer(hasHostLeft, hasLeft, calls, PeActivity.notWaiting(""), Blockage.none());
        }
        return new Answer(hasHostLeft, hasLeft, calls, activity(), blockage(blocking));
    }

    /** The wait that a report speaks of: the longest, but a non-blocking collective's before the wait for that. */
    @Nullable
    WaitRecord principalWait() {
        WaitRecord principal = null;
        for (WaitRecord wait : waits.current(clock.getAsLong())) {
            if (!wait.isInBackground() && (principal == null || principal.kind == WaitKind.OWN_QUEUE)) {
                principal = wait;
            }
        }
        return principal;
    }

    PeActivity activity() {
        WaitRecord wait = principalWait();
        CallSite site = wait == null ? null : CallSite.of(wait.thread);
        if (wait == null || site == null || site.method() == null) {
            CallSite main = CallSite.of(mainThread);
            String doing = main.method() == null ? "running its own code" : "passing through " + main.method() + "()";
            return PeActivity.notWaiting(doing + main.line());
        }
        // A thread that runs non-blocking calls has no line of the program's, but the main thread has.
        String line = site.line().isEmpty() ? CallSite.of(mainThread).line() : site.line();
        String call = wait.call != null ? wait.call : site.method() + "()";
        return new PeActivity("in " + call + line, true, wait.awaited, wait.kind == WaitKind.COLLECTIVE);
    }

    /** The current waits of which it is known what can end them. */
    private List<WaitRecord> blockingWaits() {
        List<WaitRecord> current = waits.current(clock.getAsLong());
        boolean awaitsStream = false;
        boolean isGpuBlocked = false;
        for (WaitRecord wait : current) {
            awaitsStream |= wait.kind == WaitKind.OWN_STREAM;
            isGpuBlocked |= wait.kind == WaitKind.GPU_WORD;
        }
        List<WaitRecord> blocking = new ArrayList<>();
        for (WaitRecord wait : current) {
            // Kernels write no host memory, so the GPU matters only to a thread that waits for it.
            boolean isOnGpuWord = wait.kind == WaitKind.OWN_STREAM || wait.kind == WaitKind.GPU_WORD;
            if (isOnGpuWord ? awaitsStream && isGpuBlocked : blocksItsThread(wait)) {
                blocking.add(wait);
            }
        }
        return blocking;
    }

    private static boolean blocksItsThread(WaitRecord wait) {
        return (wait.kind == WaitKind.COLLECTIVE || wait.kind == WaitKind.PEER)
                ? wait.needsAwaitedPe()
                : wait.kind == WaitKind.WORD || wait.kind == WaitKind.OWN_QUEUE;
    }

    private Blockage blockage(List<WaitRecord> blocking) {
        long id = 0;
        List<Integer> pes = new ArrayList<>();
        boolean isOnWord = false;
        boolean isOnGpu = false;
        long callId = 0;
        for (WaitRecord wait : blocking) {
            id += Hash.of(wait.id, 0);
            isOnGpu |= wait.kind == WaitKind.GPU_WORD;
            isOnWord |= wait.kind == WaitKind.WORD || isOnGpu;
            if (wait.needsAwaitedPe()) {
                callId = pes.isEmpty() ? callIdOf(wait) : 0;
                if (!pes.contains(wait.awaited)) {
                    pes.add(wait.awaited);
                }
            }
        }
        if (ofAll.hasBegun() || (pes.isEmpty() && !isOnWord) || pes.size() > Blockage.MAX_PES) {
            return Blockage.none();
        }
        return new Blockage(id | 1, pes, isOnWord, isOnGpu, callId, doubt(blocking));
    }

    private long callIdOf(WaitRecord wait) {
        CallHistory team = histories.ofCollective(wait);
        return team == null ? 0 : Hash.of(team.teamId, team.latestNumber()) | 1;
    }

    /** Why this PE might move by itself; empty if every thread that can act for it is in one of these waits. */
    private String doubt(List<WaitRecord> blocking) {
        List<Thread> waiting = new ArrayList<>();
        int blockedQueues = 0;
        for (WaitRecord wait : blocking) {
            waiting.add(wait.thread);
            blockedQueues += wait.thread instanceof QueueThread ? 1 : 0;
        }
        List<Thread> threads = new ArrayList<>(programThreads.get());
        boolean isOnlyThreadWaiting = threads.size() == 1 && waiting.contains(threads.getFirst());
        if (isOnlyThreadWaiting) {
            return blockedQueues == waits.busyQueues() ? "" : "has non-blocking calls under way";
        }
        if (threads.stream().anyMatch(ProgramThreads::servesVirtualThreads)) {
            return "may be running virtual threads";
        }
        threads.removeAll(waiting);
        return "has other threads"
                + (threads.isEmpty() ? "" : ", such as \"" + threads.getFirst().getName() + "\"");
    }
}
