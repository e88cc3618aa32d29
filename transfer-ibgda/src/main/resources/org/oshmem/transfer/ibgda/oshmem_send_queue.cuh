// The send queue and the completion queue of one reliable connection, for any number of GPU threads.
#pragma once

#include "oshmem_slots.cuh"
#include "oshmem_wqe.cuh"

namespace oshmem::detail {

// A ticket lock among this GPU's threads. It guards no data of theirs, so it needs no fence.
struct Line {
    u32 end, front;

    OSHMEM_FN void join(const State& state, int pe) {
        u32 place = atomic_update<u32>(ADD, &end, 1, 0);
        await_together(Thread(), state, pe, [&] { return load_relaxed(&front) == place; });
    }

    OSHMEM_FN void leave() { atomic_update<u32>(ADD, &front, 1, 0); }
};

// The fences that a write must not overtake: how many the PE has made, and how many of those have nothing left before
// them in this queue. Both are null for a read or an atomic, which the NIC keeps in order.
struct Fences {
    const u64* made = nullptr;
    u64* honoured = nullptr;
};

// In device memory. Ibgda.java fills the first ten words. The counters are of 64-byte blocks, and reserved >= ready >=
// rung >= done: handed to threads, completely written, announced to the NIC by the doorbell, and completed.
struct SendQueue {
    u128* blocks;
    u64 block_count;
    u32* record;  // the doorbell record, whose second word belongs to the send queue
    u64* doorbell;
    const u8* completions;
    u64 completion_count;
    u32* completion_record;
    u64 number, pe;
    u64 window;  // the most blocks in flight: both queues have room for as many
    u64 reserved, ready, rung, done, polled, ring_lock, poll_lock;
    Line adders;  // of floats; see ibgda::add_float

    // The group posts count entries, which take length blocks in all; make(i) builds entry i. Only the last entry but
    // one may take two blocks. Returns the position after the last, for await_done.
    template <class Group, class Make>
    OSHMEM_FN u64 post(Group group, const State& state, u32 count, u32 length, Make make, Fences fences = {}) {
        u64 first = by_first(group, [&] { return reserve(state, length, fences); }), end = first + length;
        for (u32 i = group.rank(); i < count; i += group.size()) {
            bool is_last = i == count - 1;  // a completion names an entry's first block, and covers all before it
            write(make(i), is_last ? end - 1 : first + i, is_last);
        }
        group.sync();
        return by_first(group, [&] { return submit(state, first, end); });
    }

    template <class Group>
    OSHMEM_FN void await_done(Group group, const State& state, u64 end) {
        by_first(group, [&] { return is_done_in_time(state, end) ? 0 : ABORTED; });
    }

private:
    OSHMEM_COLD bool is_done_in_time(const State& state, u64 end) {
        bool is_broken = false;
        // The acquire pairs with the fence in poll.
        bool arrived = await_turn(state, (int)pe, [&] { return load_acquire(&done) >= end || (is_broken = !poll(state)); });
        return arrived && !is_broken;
    }

    OSHMEM_COLD u64 reserve(const State& state, u64 length, Fences fences) {
        // The acquire pairs with the memory fence in Route::fence, so ready covers all that came before that fence. A
        // thread may store an older count over a newer one, which costs only another wait.
        if (u64 made = fences.made ? load_acquire(fences.made) : 0; made != 0 && load_relaxed(fences.honoured) < made) {
            if (!is_done_in_time(state, load_acquire(&ready))) return ABORTED;
            store_relaxed(fences.honoured, made);
        }
        u64 first = count_up(&reserved, length);
        return first + length <= window || is_done_in_time(state, first + length - window) ? first : ABORTED;
    }

    OSHMEM_COLD void write(Wqe wqe, u64 index, bool wants_completion) {
        wqe.seal(index, number, wants_completion);
        for (u32 segment = 0; segment < wqe.count; segment++) {
            store_pair(blocks + ((4 * index + segment) & (4 * block_count - 1)), wqe.segments[segment]);
        }
    }

    // The NIC must not meet an unwritten entry, so threads submit in the order in which they reserved their blocks.
    OSHMEM_COLD u64 submit(const State& state, u64 first, u64 end) {
        // Publishes the entries and their data; pairs with the acquire below in whichever thread rings. It is slow, so
        // threads make it side by side, before their turns.
        memory_fence(true);
        if (!await_turn(state, (int)pe, [&] { return load_acquire(&ready) == first; })) return ABORTED;
        // An atomic, because a plain store would not pass on what the earlier threads have published.
        count_up(&ready, end - first);
        u64 batch = lesser(window / 2, 32);
        // Otherwise a later thread rings.
        if (load_relaxed(&reserved) == end || first / batch != end / batch) ring(end);
        return end;
    }

    // The fence after taking the lock pairs with the one in unlock.
    static OSHMEM_FN bool try_lock(u64* lock) {
        bool taken = load_relaxed(lock) == 0 && atomic_update<u64>(COMPARE_SWAP, lock, 1, 0) == 0;
        if (taken) memory_fence(false);
        return taken;
    }

    static OSHMEM_FN void unlock(u64* lock) {
        memory_fence(true);
        store_relaxed(lock, 0);
    }

    // No holder of the lock waits for anything, so the spin is short.
    OSHMEM_FN void ring(u64 end) {
        while (!try_lock(&ring_lock)) relax();
        if (end > load_relaxed(&rung)) {
            store_relaxed(&rung, end);
            store_relaxed(record + 1, big32(end & 0xffff));
            memory_fence(true);  // the NIC reads the record when the doorbell rings
            store_relaxed(doorbell, big_pair((end & 0xffff) << 8, number << 8));
        }
        unlock(&ring_lock);
    }

    // Consumes the completions that have arrived. Returns false after an error, which leaves the connection unusable.
    OSHMEM_FN bool poll(const State& state) {
        if (!try_lock(&poll_lock)) return true;
        bool is_well = true;
        for (u64 at = load_relaxed(&polled); is_well; at++) {
            const u8* entry = completions + (at & (completion_count - 1)) * 64;
            // Pairs with the NIC's write of the entry, whose last byte comes last.
            u32 tail = load_acquire((const u32*)(entry + 60)), opcode = tail >> 28;
            if (opcode == 0xf || (tail >> 24 & 1) != (at / completion_count & 1)) break;
            is_well = opcode == 0;
            if (is_well) {
                u64 before = load_relaxed(&done), index = big32(tail) >> 16;
                store_relaxed(&polled, at + 1);
                store_relaxed(completion_record, big32((at + 1) & 0xffffff));
                memory_fence(true);  // publishes what the NIC has fetched, and the free entry; pairs with await_done
                store_relaxed(&done, before + ((index + 1 - before) & 0xffff));
            } else {
                report(state, NIC_ERROR, pe, load_relaxed(entry + 55));
            }
        }
        unlock(&poll_lock);
        return is_well;
    }
};

}  // namespace oshmem::detail
