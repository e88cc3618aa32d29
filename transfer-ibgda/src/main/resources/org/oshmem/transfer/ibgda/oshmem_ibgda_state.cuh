// What kernels know of their NIC and its connections. It lies in device memory: an IbgdaState, then a SendQueue for
// each PE, then an IbgdaPeer for each PE. Modules that were built earlier rely on the layout, so it grows only at its
// end.
#pragma once

#include "oshmem_send_queue.cuh"

namespace oshmem::detail {

// Ibgda.java fills the first three words.
struct IbgdaPeer {
    static constexpr u32 LOCKS = 32;

    // On that PE's GPU: 8 bytes that are read to flush it, then LOCKS words of 4 bytes that guard its shorts.
    Keyed words;
    u64 is_read_back;  // whether other GPUs may miss a NIC's writes to that one until the NIC has read from it
    u64 read_back_end;  // the queue's position after the latest such read
    u64 honoured_fences;
    Line lines[LOCKS];  // so that only one thread of this PE at a time asks for each lock

    OSHMEM_FN static u32 lock_for(u64 address) { return (hash_of(address) >> 32) * LOCKS >> 32; }
    OSHMEM_FN Keyed lock(u32 number) const { return {words.address + 8 + 4 * number, words.key}; }
};

// Counts of this PE's calls. It follows the last IbgdaPeer.
struct IbgdaCounts {
    u64 fences;
    u64 gets, flushed_gets;  // into the heap, and only if this PE is_read_back
};

// Ibgda.java fills the first eight words.
struct IbgdaState {
    static constexpr u64 BUFFER_BYTES = 4096, MAX_PIECE_BYTES = 1 << 30;

    u64 tag;
    const Keyed* const* regions;  // by region id: this PE's local key, then each PE's address and remote key
    // Pinned bounce buffers for unregistered memory, followed by a word that holds 1 and a word for results that nobody
    // reads.
    u8* buffers;
    u64 buffers_key, buffers_remote_key;
    u64 needs_flush;
    Keyed flush_word;             // this PE's IbgdaPeer::words, for earlier modules
    // The value 1 as an 8-byte atomic returns it, which shows the NIC's byte order; 0 until known.
    u64 one_as_fetched;
    u64 unused;
    Lender lender;

    OSHMEM_FN SendQueue& queue(u64 pe) { return ((SendQueue*)(this + 1))[pe]; }
    OSHMEM_FN IbgdaPeer& peer(const State& state, u64 pe) { return ((IbgdaPeer*)&queue(state.pes))[pe]; }
    OSHMEM_FN IbgdaCounts& counts(const State& state) { return (IbgdaCounts&)peer(state, state.pes); }
    OSHMEM_FN u8* buffer(u64 ticket) const { return buffers + ticket % Lender::BUFFERS * BUFFER_BYTES; }
    OSHMEM_FN Keyed keyed(const u8* in_buffers) const { return {(u64)in_buffers, buffers_key}; }
    OSHMEM_FN u8* one() const { return buffers + Lender::BUFFERS * BUFFER_BYTES; }
    OSHMEM_FN Keyed unwanted() const { return keyed(one() + 64); }

    OSHMEM_FN Keyed on_peer(Remote remote) const {
        Keyed part = regions[remote.region][1 + remote.world_pe];
        return {part.address + remote.offset, part.key};
    }
};

}  // namespace oshmem::detail
