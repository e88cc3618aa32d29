// All-to-all, strided or not, among PEs that map each other. Every PE launches the same grid. Counts of calls live in
// scratch memory, not in the arguments, so a launch can be replayed.
#pragma once

#include "oshmem_copy.cuh"

namespace oshmem {

constexpr int MAX_PES = 32;

// AlltoallKernel.java fills these fields in order. Strides are in bytes.
struct Alltoall {
    u64 me, pes;
    const u64* abort_flag;
    u64 capacity;  // of a mailbox in words, or of a tile in elements
    u64 tiles, part;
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

// Copies one tile of the block that peer has for this PE.
template <class Group>
OSHMEM_FN void fetch(const Group& group, const Alltoall& call, u32 peer, u32 tile) {
    u64 first = tile * call.capacity;
    u64 count = call.count - first < call.capacity ? call.count - first : call.capacity;
    u8* dest = call.dest + (peer * call.count + first) * call.dest_stride;
    const u8* source = call.source[peer] + (call.me * call.count + first) * call.source_stride;
    u32 rank = group.thread(), ranks = group.threads();
    if (call.dest_stride != call.width || call.source_stride != call.width) {
        copy_elements(rank, ranks, dest, call.dest_stride, source, call.source_stride, call.width, count);
    } else if (((u64)dest | (u64)source) % 16 != 0 || count * call.width != 2 * 16 * ranks) {
        copy_bytes(rank, ranks, dest, source, count * call.width);
    } else {  // nearly every tile of a large block
        u128 low = ((const u128*)source)[rank], high = ((const u128*)source)[ranks + rank];
        ((u128*)dest)[rank] = low;
        ((u128*)dest)[ranks + rank] = high;
    }
}

constexpr int READY = 0, DONE = MAX_PES, CALLS = 2 * MAX_PES, FINISHED = CALLS + 16, DIRECT_WORDS = FINISHED + 1;

// Which tiles a launch copies.
constexpr u64 OWN = 1, PEERS = 2;

// Large blocks, copied once: each block of the grid reads one tile from one PE. A PE tells the others that its source
// is READY, and at the end that it is DONE with theirs.
//
// A small grid does it all, with each block waiting for its peer. A large one would fill the GPU with waiting blocks
// and keep that peer out, so it takes two launches: OWN, in which only the last block waits, and then PEERS.
template <class Group>
OSHMEM_FN void direct_alltoall(const Group& group, const Alltoall& call) {
    u64* mine = call.scratch[call.me];
    u32 tile = group.index() % (u32)call.tiles, step = group.index() / (u32)call.tiles + (call.part == PEERS);
    auto value = [&] { return mine[CALLS] + 1 + call.signature; };
    // Release publishes that the source is written (READY) or read (DONE); pairs with the acquire in hear.
    auto tell = [&](int flags, u32 to) { store_release(call.scratch[ahead(call, to)] + flags + call.me, value()); };
    auto hear = [&](int flags, u32 from) {
        u64 expected = value();
        return await(call.abort_flag, [&] { return load_acquire(mine + flags + ahead(call, from)) == expected; });
    };
    u32 first_peer = 1 + group.thread();

    if (step == 0 && tile == 0) {
        for (u32 to = first_peer; to < call.pes; to += group.threads()) tell(READY, to);
    }
    if (step != 0 && call.part == (OWN | PEERS) && !group.all(group.thread() != 0 || hear(READY, step))) return;
    fetch(group, call, ahead(call, step), tile);
    if (call.part == OWN) {
        for (u32 from = first_peer; tile == call.tiles - 1 && from < call.pes; from += group.threads()) hear(READY, from);
        return;
    }

    group.sync();  // each thread's stores have taken what it loaded, so the block has read its tile
    if (group.thread() >= group.lanes()) return;
    if (!group.first_lane_says(group.thread() == 0 && count_up(mine + FINISHED) == group.count() - 1)) return;
    for (u32 to = first_peer; to < call.pes; to += group.lanes()) tell(DONE, to);
    for (u32 from = first_peer; from < call.pes; from += group.lanes()) hear(DONE, from);
    group.sync_lanes();
    if (group.thread() == 0) {
        mine[FINISHED] = 0;
        mine[CALLS]++;
    }
}

}  // namespace oshmem
