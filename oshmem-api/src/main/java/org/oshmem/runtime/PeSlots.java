package org.oshmem.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Knows the PEs of this JVM, and which of them a thread can mean by {@code Shmem.init}. */
final class PeSlots {
    /** Which PE this process is, under a launcher. */
    static final PeSlot PROCESS = new PeSlot(Map.of());

    /** Which PE a thread is, in a job of threads. Threads that a PE starts belong to it too. */
    private static final InheritableThreadLocal<@Nullable PeSlot> MEMBER = new InheritableThreadLocal<>();

    /** The lone and embedded PEs that a thread has opened or inherited, oldest first. The lists never change. */
    private static final InheritableThreadLocal<@Nullable List<PeSlot>> OPENED = new InheritableThreadLocal<>();

    /** Every slot but {@link #PROCESS}, from before its PE starts until its job has ended. */
    private static final Set<PeSlot> LISTED = ConcurrentHashMap.newKeySet();

    private PeSlots() {}

    static void list(PeSlot slot) {
        LISTED.add(slot);
    }

    static void unlist(PeSlot slot) {
        LISTED.remove(slot);
    }

    /** For a slot whose PE has ended. Threads that have inherited the slot must not keep the PE's objects alive. */
    static void remove(PeSlot slot) {
        slot.clear();
        unlist(slot);
    }

    /** Makes the calling thread a PE of a job of threads, whatever PEs the thread that started it had. */
    static void enter(PeSlot member) {
        MEMBER.set(member);
        OPENED.remove();
    }

    /** Records that the calling thread has opened a lone or an embedded PE. */
    static void opened(PeSlot slot) {
        List<PeSlot> slots = stillOpen();
        slots.add(slot);
        OPENED.set(slots);
    }

    /** Returns the slots that the calling thread can mean. If there is none, its init starts a new PE. */
    static List<PeSlot> meant() {
        PeSlot member = MEMBER.get();
        // While other PEs wait for this one to join, a builder's PE must not stand in for it.
        if (member != null && member.member() != null) {
            List<PeSlot> own = member.isOpen() || member.isOneOfSeveral() ? List.of() : nearestOpened();
            return own.isEmpty() ? List.of(member) : own;
        }
        if (PROCESS.isOpen()) {
            return List.of(PROCESS);
        }
        if (Launchers.isOneOfSeveral()) {
            return List.of();
        }
        List<PeSlot> own = nearestOpened();
        return own.isEmpty() ? served() : own;
    }

    /** Whether some job of several PEs is open in this JVM, apart from a launcher's. */
    static boolean hasJobOfSeveral() {
        for (PeSlot slot : LISTED) {
            RuntimeShmem pe = slot.openPe();
            if (pe != null && pe.nPes() > 1) {
                return true;
            }
        }
        return false;
    }

    private static List<PeSlot> stillOpen() {
        List<PeSlot> all = OPENED.get();
        List<PeSlot> open = new ArrayList<>();
        for (PeSlot slot : all == null ? List.<PeSlot>of() : all) {
            if (slot.isOpen() && !slot.starter.hasColleague(Thread.currentThread())) {
                open.add(slot);
            }
        }
        return open;
    }

    /** The open PEs of the calling thread itself, or else of its nearest ancestor that has any. */
    private static List<PeSlot> nearestOpened() {
        List<PeSlot> open = stillOpen();
        while (!open.isEmpty() && open.getFirst().starter.thread != open.getLast().starter.thread) {
            open.removeFirst();
        }
        return open;
    }

    /** The PEs that the calling thread may be working for, although it has inherited none. */
    private static List<PeSlot> served() {
        List<PeSlot> served = new ArrayList<>();
        for (PeSlot slot : LISTED) {
            if (slot.starter.mayBeServedBy(Thread.currentThread())) {
                served.add(slot);
            }
        }
        return served;
    }
}
