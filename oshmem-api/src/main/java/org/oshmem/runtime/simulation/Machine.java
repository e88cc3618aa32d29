package org.oshmem.runtime.simulation;

import java.util.Arrays;
import org.oshmem.jvm.MemoryHook;

/** The members of a simulated team, and what they do to each other through their hosts' memory. */
final class Machine extends MemoryHook {
    /** Larger copies are taken for payload, and left out. */
    static final long MAX_REAL_BYTES = 256;

    final Layout layout;
    final Model.Level memory;
    final Scheduler scheduler;
    final Links links;
    final Member[] members;

    Machine(Layout layout) {
        this.layout = layout;
        this.memory = layout.model().host();
        this.scheduler = new Scheduler(layout.nPes());
        this.links = new Links(scheduler, layout);
        this.members = new Member[layout.nPes()];
        Arrays.setAll(members, pe -> new Member(this, pe));
    }

    @Override
    public boolean skipsCopy(long bytes) {
        scheduler.current().clock += memory.nanosFor(bytes);
        return bytes > MAX_REAL_BYTES;
    }

    @Override
    public void setsFlag(long address) {
        Scheduler.Fiber writer = scheduler.current();
        writer.clock += memory.gap();
        scheduler.catchUp();
        changed(writer.member, address, scheduler.now() + memory.latency());
    }

    /** Wakes those on that member's host who may be waiting for a word, which has changed or is about to. */
    void changed(int pe, long address, double seenAt) {
        int host = layout.hostOf(pe);
        for (int other = layout.firstOn(host), end = layout.firstOn(host + 1); other < end; other++) {
            if (members[other].mayWaitFor(address)) {
                scheduler.wake(members[other].fiber, seenAt);
            }
        }
    }
}
