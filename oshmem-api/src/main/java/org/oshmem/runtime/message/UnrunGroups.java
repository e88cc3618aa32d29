package org.oshmem.runtime.message;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.runtime.stall.CallSite;

/**
 * A team's groups that have messages and have not run, so that closing can report them. It holds only notes, and few
 * of them, because a group that the program has dropped must not keep its arrays alive.
 */
final class UnrunGroups {
    private static final int MAX_KEPT = 64;

    /** A stack trace costs microseconds, so a program that needs a new group for every exchange soon stops paying. */
    private static final int MAX_TRACES = 16;

    /** A group's first message. Notes are compared by identity. */
    static final class Note {
        private final boolean sends;
        private final ElementType<?> type;
        private final long count;
        private final int peer;
        private final @Nullable Throwable origin;

        private Note(Message first, @Nullable Throwable origin) {
            this.sends = first.isSend();
            this.type = first.span().type;
            this.count = first.count();
            this.peer = first.peer();
            this.origin = origin;
        }

        @Override
        public String toString() {
            return "exchange()" + Message.describe(sends, type + "[" + count + "]", peer)
                    + (origin == null ? "" : CallSite.of(origin.getStackTrace()).line());
        }
    }

    private final Set<Note> kept = new LinkedHashSet<>();
    private long count;
    private int traces;

    /** @param isBeingAdded whether the program is adding that message now, so that the stack shows its line */
    synchronized Note add(Message first, boolean isBeingAdded) {
        boolean isTraced = isBeingAdded && traces < MAX_TRACES;
        traces += isTraced ? 1 : 0;
        Note note = new Note(first, isTraced ? new Throwable() : null);
        count++;
        if (kept.size() < MAX_KEPT) {
            kept.add(note);
        }
        return note;
    }

    synchronized void remove(Note note) {
        count--;
        kept.remove(note);
    }

    /** Null if every group has run. */
    synchronized @Nullable String describe() {
        if (count == 0) {
            return null;
        }
        return (count == 1 ? "a group of messages was" : count + " groups of messages were") + " never run"
                + (kept.isEmpty()
                        ? ""
                        : (count == 1 ? ": " : ", such as ") + kept.iterator().next())
                + ". Nothing is sent or received until run() is called";
    }
}
