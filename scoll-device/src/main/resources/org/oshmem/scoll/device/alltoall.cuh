// All-to-all, strided or not, among PEs that map each other. Every PE launches the same grid, and all their blocks
// are resident together. Counts of calls live in scratch memory, not in the arguments, so a launch can be replayed.
#pragma once

#include "oshmem_copy.cuh"

namespace oshmem {

constexpr int MAX_PES = 32;

// AlltoallKernel.java fills these fields in order. Strides are in bytes.
struct Alltoall {
    u64 me, pes;
    const u64* abort_flag;
    u64 capacity;  // of a mailbox, in words
    u64 signature, width, count;
    u8* dest;
    u64 dest_stride, source_stride;
    const u8* source[MAX_PES];
    u64* scratch[MAX_PES];
};

OSHMEM_FN u32 ahead(const Alltoall& call, u32 step) {
    u32 pe = (u32)call.me + step;
    return pe >= call.pes ? pe - (u32)call.pes : pe;
}

// Bytes 4 * word to 4 * word + 3 of a block, as if its elements were packed.
OSHMEM_FN u32 gather(const Alltoall& call, const u8* block, u32 word) {
    if (call.count == 0) return 0;
    if (call.width == 8) return *(const u32*)(block + word / 2 * call.source_stride + word % 2 * 4);
    if (call.width == 4) return *(const u32*)(block + word * call.source_stride);
    u32 bits = 0, shift = (u32)call.width - 1;
    for (u32 byte = 4 * word; byte < 4 * word + 4 && byte >> shift < call.count; byte++) {
        bits |= (u32)block[(byte >> shift) * call.source_stride + (byte & shift)] << byte % 4 * 8;
    }
    return bits;
}

OSHMEM_FN void scatter(const Alltoall& call, u8* block, u32 word, u32 bits) {
    if (call.count == 0) return;
    if (call.width == 8) {
        *(u32*)(block + word / 2 * call.dest_stride + word % 2 * 4) = bits;
    } else if (call.width == 4) {
        *(u32*)(block + word * call.dest_stride) = bits;
    } else {
        u32 shift = (u32)call.width - 1;
        for (u32 byte = 4 * word; byte < 4 * word + 4 && byte >> shift < call.count; byte++) {
            block[(byte >> shift) * call.dest_stride + (byte & shift)] = (u8)(bits >> byte % 4 * 8);
        }
    }
}

// Small blocks, in one exchange with no fence: each 64-bit store carries 4 bytes of data and their own flag. The flag
// is the call's signature, so data from a PE with other arguments are never taken. The receiver clears what it has
// read. A peer can be one call ahead, never two, so two banks take turns.
//
// Scratch: a count of calls for each block, then [sender][bank][capacity] words.
template <class Group>
OSHMEM_FN void mailbox_alltoall(const Group& group, const Alltoall& call) {
    u64* mine = call.scratch[call.me];
    u64 calls = mine[group.index()];
    u64 box = MAX_PES + calls % 2 * call.capacity;
    u64 flag = (call.signature ^ call.signature << 32) >> 32 << 32 | 1ull << 32;
    u32 words = call.count == 0 ? 1 : (u32)(call.count * call.width + 3) / 4;

    for (u32 peer = group.index(); peer < call.pes; peer += group.count()) {
        const u8* block = call.source[call.me] + peer * call.count * call.source_stride;
        u64* slots = call.scratch[peer] + box + 2 * call.me * call.capacity;
        for (u32 word = group.thread(); word < words; word += group.threads()) {
            store_relaxed(slots + word, flag | gather(call, block, word));
        }
    }
    for (u32 peer = group.index(); peer < call.pes; peer += group.count()) {
        u8* block = call.dest + peer * call.count * call.dest_stride;
        u64* slots = mine + box + 2 * peer * call.capacity;
        for (u32 word = group.thread(); word < words; word += group.threads()) {
            u64 slot;
            if (!await(call.abort_flag, [&] { return ((slot = load_relaxed(slots + word)) ^ flag) >> 32 == 0; })) break;
            store_relaxed(slots + word, 0);
            scatter(call, block, word, (u32)slot);
        }
    }
    group.sync();  // every thread has read the count
    if (group.thread() == 0) mine[group.index()] = calls + 1;
}

// Copies elements from..to of the block that peer has for this PE.
template <class Group>
OSHMEM_FN void fetch(const Group& group, const Alltoall& call, u32 peer, u64 from, u64 to) {
    u8* dest = call.dest + (peer * call.count + from) * call.dest_stride;
    const u8* source = call.source[peer] + (call.me * call.count + from) * call.source_stride;
    if (call.dest_stride == call.width && call.source_stride == call.width) {
        copy_bytes(group.thread(), group.threads(), dest, source, (to - from) * call.width);
    } else {
        copy_elements(group.thread(), group.threads(), dest, call.dest_stride, source, call.source_stride, call.width,
                      to - from);
    }
}

constexpr int READY = 0, DONE = MAX_PES, CALLS = 2 * MAX_PES, WORDS_PER_BLOCK = CALLS + 16;

// Release publishes that the source is written (READY) or read (DONE); pairs with the acquire in hear_from_all.
template <class Group>
OSHMEM_FN void tell_all(const Group& group, const Alltoall& call, u64 flags, u64 value) {
    for (u32 step = 1 + group.thread(); step < call.pes; step += group.threads()) {
        store_release(call.scratch[ahead(call, step)] + flags + call.me, value);
    }
}

template <class Group>
OSHMEM_FN bool hear_from_all(const Group& group, const Alltoall& call, u64 flags, u64 value) {
    bool heard = true;
    for (u32 step = 1 + group.thread(); heard && step < call.pes; step += group.threads()) {
        const u64* flag = call.scratch[call.me] + flags + ahead(call, step);
        heard = await(call.abort_flag, [&] { return load_acquire(flag) == value; });
    }
    return group.all(heard);
}

// Large blocks, copied once. Block b of the grid reads slice b from every peer, and meets only the blocks b of the
// peers, so no grid ever waits for itself. It copies its own slice in two halves, while READY and DONE travel.
//
// Scratch, for each block: a READY and a DONE flag from each peer, and a count of calls.
template <class Group>
OSHMEM_FN void direct_alltoall(const Group& group, const Alltoall& call) {
    constexpr u64 GRAIN = 512;  // elements: keeps the slices of an aligned block aligned
    u64 half = ((call.count + 2 * group.count() - 1) / (2 * group.count()) + GRAIN - 1) / GRAIN * GRAIN;
    auto limit = [&](u64 element) { return element < call.count ? element : call.count; };
    u64 from = limit(2 * half * group.index()), middle = limit(from + half), to = limit(middle + half);

    u64 flags = (u64)group.index() * WORDS_PER_BLOCK;
    u64* calls = call.scratch[call.me] + flags + CALLS;
    u64 number = *calls + 1, value = number + call.signature;

    tell_all(group, call, flags + READY, value);
    fetch(group, call, (u32)call.me, from, middle);
    if (!hear_from_all(group, call, flags + READY, value)) return;
    for (u32 step = 1; step < call.pes; step++) fetch(group, call, ahead(call, step), from, to);
    group.sync();
    tell_all(group, call, flags + DONE, value);
    fetch(group, call, (u32)call.me, middle, to);
    if (hear_from_all(group, call, flags + DONE, value) && group.thread() == 0) *calls = number;
}

}  // namespace oshmem
