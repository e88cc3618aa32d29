// The one place that chooses between loads and stores, for a mapped peer, and the transfer component, for any other.
#pragma once

#include "oshmem_copy.cuh"
#include "oshmem_groups.cuh"
#include "oshmem_watch.cuh"

// The hooks that oshmem_transfer.cuh defines. A channel is the number of a context. The caller synchronizes the group
// before and after each call.
namespace oshmem::transfer {

using detail::AtomicOp;
using detail::Remote;
using detail::State;

constexpr u32 EVERY_CHANNEL = ~0u;  // only for quiet

// A constant in machine code. If it is false, every hook that names a peer fails the job.
OSHMEM_FN bool is_installed();

template <class Group>
OSHMEM_FN void put(Group, const State&, u32 channel, Remote dest, const u8* source, u64 bytes, bool blocking);
template <class Group>
OSHMEM_FN void get(Group, const State&, u32 channel, u8* dest, Remote source, u64 bytes, bool blocking);
template <class Group>
OSHMEM_FN void put_signal(Group, const State&, u32 channel, Remote dest, const u8* source, u64 bytes, Remote signal,
                          AtomicOp, u64 value, bool blocking);
OSHMEM_FN void put_word(const State&, u32 channel, Remote dest, u32 width, u64 bits);
OSHMEM_FN u64 get_word(const State&, u32 channel, Remote source, u32 width);
OSHMEM_FN u64 atomic(const State&, u32 channel, Remote word, u32 width, AtomicOp, u64 operand, u64 expected, bool fetches);
OSHMEM_FN void fence(const State&, u32 channel);
OSHMEM_FN void quiet(const State&, u32 channel);
// Called after a wait has ended: makes visible the data that were written before the awaited word.
OSHMEM_FN void make_consistent(const State&);
// Every thread of a group calls this at the end of the group's call.
OSHMEM_FN void after_call(const State&);

}  // namespace oshmem::transfer

namespace oshmem::detail {

// The region of the heap that holds all those bytes, or null.
OSHMEM_FN const HeapRegion* find_region(const State& state, const void* address, u64 bytes) {
    auto holds = [&](const HeapRegion& region) {
        u64 offset = (u64)address - (u64)region.base;
        return offset < region.size && bytes <= region.size - offset;
    };
    u16& hint = state.hints[((u64)address >> 21) % HINTS];  // any value is safe, so threads may race for it
    const HeapRegion* hinted = state.regions + hint;
    if (holds(*hinted)) return hinted;
#pragma unroll 1
    for (u32 slot = 0; slot < state.region_count; slot++) {
        if (holds(state.regions[slot])) {
            hint = (u16)slot;
            return state.regions + slot;
        }
    }
    return nullptr;
}

// A symmetric address resolved to its region and offset, so that one lookup serves any number of PEs.
struct Located {
    const HeapRegion* region;
    u64 offset;

    OSHMEM_FN Located(const State& state, const void* address, u64 bytes) : region(find_region(state, address, bytes)) {
        if (!region) fail(state, NOT_SYMMETRIC, (u64)address, bytes);
        offset = (const u8*)address - region->base;
    }

    OSHMEM_FN Target on(u64 world_pe) const {
        return Target{region->peers[world_pe], {(u32)region->id, (int)world_pe, 0}} + offset;
    }
};

// The operations of one context. The caller synchronizes the group before and after each.
struct Route {
    const State& state;
    u32 channel;

    template <class Group>
    OSHMEM_FN void put(Group group, Target dest, const u8* source, u64 bytes, bool blocking) const {
        if (dest.mapped) return copy_compactly(group.rank(), group.size(), dest.mapped, source, bytes);
        transfer::put(group, state, channel, dest.remote, source, bytes, blocking);
    }

    template <class Group>
    OSHMEM_FN void get(Group group, u8* dest, Target source, u64 bytes, bool blocking) const {
        if (source.mapped) return copy_compactly(group.rank(), group.size(), dest, source.mapped, bytes);
        transfer::get(group, state, channel, dest, source.remote, bytes, blocking);
    }

    template <class Word>
    OSHMEM_FN void put_word(Target dest, Word bits) const {
        if (dest.mapped) return store_relaxed((Word*)dest.mapped, bits);
        transfer::put_word(state, channel, dest.remote, sizeof bits, bits);
    }

    template <class Word>
    OSHMEM_FN Word get_word(Target source) const {
        if (source.mapped) return load_relaxed((const Word*)source.mapped);
        return (Word)transfer::get_word(state, channel, source.remote, sizeof(Word));
    }

    // Strides are in bytes.
    template <class Group>
    OSHMEM_FN void put_elements(Group group, Target dest, u64 dest_stride, const u8* source, u64 source_stride, u32 width,
                                u64 count) const {
        if (dest.mapped) {
            return copy_strided(group.rank(), group.size(), dest.mapped, dest_stride, source, source_stride, width, count);
        }
#pragma unroll 1
        for (u64 i = group.rank(); i < count; i += group.size()) {
            u64 bits = 0;
            memcpy(&bits, source + i * source_stride, width);
            transfer::put_word(state, channel, (dest + i * dest_stride).remote, width, bits);
        }
    }

    template <class Group>
    OSHMEM_FN void get_elements(Group group, u8* dest, u64 dest_stride, Target source, u64 source_stride, u32 width,
                                u64 count) const {
        if (source.mapped) {
            return copy_strided(group.rank(), group.size(), dest, dest_stride, source.mapped, source_stride, width, count);
        }
#pragma unroll 1
        for (u64 i = group.rank(); i < count; i += group.size()) {
            u64 bits = transfer::get_word(state, channel, (source + i * source_stride).remote, width);
            memcpy(dest + i * dest_stride, &bits, width);
        }
    }

    // A NIC's atomics are not atomic with respect to a GPU's. So if any peer is unmapped, all atomics go through the
    // transfer, even those on mapped peers.
    template <class Word>
    OSHMEM_FN Word atomic(AtomicOp op, Target word, Word operand, Word expected, bool fetches) const {
        if (state.all_mapped) return atomic_update(op, (Word*)word.mapped, operand, expected);
        // An atomic on a mapped peer always fetches, and so waits for its result. Otherwise a later direct store could
        // overtake it, which no fence would prevent.
        return (Word)transfer::atomic(state, channel, word.remote, sizeof(Word), op, operand, expected, fetches || word.mapped);
    }

    // Orders this thread's earlier writes, and those of threads that it has synchronized with, before its later ones.
    // Pairs with the acquire in the target's wait.
    OSHMEM_FN void fence() const {
        memory_fence(state.many_gpus);
        if (!state.all_mapped) transfer::fence(state, channel);
    }

    OSHMEM_FN void quiet() const {
        if (!state.all_mapped) transfer::quiet(state, channel);
        full_fence(state.many_gpus);
    }

    // Setting a mapped signal is a store, which needs neither the transfer nor a link with atomics. It cannot overtake
    // this thread's earlier atomics on that PE, because those have waited for their results.
    OSHMEM_FN void signal(Target word, AtomicOp op, u64 value) const {
        if (op == SWAP && word.mapped) return store_relaxed((u64*)word.mapped, value);
        atomic<u64>(op, word, value, 0, false);
    }

    // Updates a signal word, ordered after the puts that the group has made to the same PE.
    template <class Group>
    OSHMEM_FN void signal_after(Group group, Target word, AtomicOp op, u64 value) const {
        group.sync();
        if (group.rank() == 0) {
            memory_fence(state.many_gpus);  // pairs with the acquire in the target's wait
            // The transfer holds nothing for a mapped PE, and its fence may have to wait for the network.
            if (!word.mapped) transfer::fence(state, channel);
            signal(word, op, value);
        }
    }

    template <class Group>
    OSHMEM_FN void put_signal(Group group, Target dest, const u8* source, u64 bytes, Target word, AtomicOp op, u64 value,
                              bool blocking) const {
        if (!dest.mapped && bytes != 0) {
            return transfer::put_signal(group, state, channel, dest.remote, source, bytes, word.remote, op, value, blocking);
        }
        copy_compactly(group.rank(), group.size(), dest.mapped, source, bytes);
        signal_after(group, word, op, value);
    }

    // Ends a group's call.
    template <class Group>
    OSHMEM_FN void leave(Group group) const {
        group.sync();
        transfer::after_call(state);
    }

    OSHMEM_FN void after_wait() const {
        if (!state.all_mapped) transfer::make_consistent(state);
    }
};

}  // namespace oshmem::detail
