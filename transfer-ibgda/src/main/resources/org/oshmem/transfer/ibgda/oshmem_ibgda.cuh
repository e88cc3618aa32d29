// GPU threads post requests to an mlx5 NIC themselves. There is one connection to each PE. Its reads and atomics follow
// all earlier requests, but with adaptive routing a write may overtake them (mlx5dv_create_qp(3)).
#pragma once

#include "oshmem_ibgda_state.cuh"

namespace oshmem::detail {

// One thread's or group's operations on one PE.
class IbgdaCall {
public:
    OSHMEM_FN IbgdaCall(const State& state, u64 pe)
        : state_(state), nic_(*(IbgdaState*)state.transfer), queue_(nic_.queue(pe)), peer_(nic_.peer(state, pe)) {}

    // A put or a get. Unless it is blocking, the NIC may go on using local memory that lies in the heap until the next
    // quiet.
    template <class Group>
    OSHMEM_FN void move(Group group, Wqe::Opcode opcode, Remote remote, u8* local, u64 bytes, bool blocking) const {
        if (opcode == Wqe::WRITE && bytes <= Wqe::MAX_INLINE_BYTES) {
            queue_.post(group, state_, 1, 1, [&](u32) { return Wqe::inline_write(nic_.on_peer(remote), local, (u32)bytes); }, fences(opcode));
            return;
        }
        const HeapRegion* region = find_region(state_, local, bytes);
        if (!region) return move_through_buffer(group, opcode, remote, local, bytes);
        u64 end = 0;
        for (u64 done = 0, piece; done < bytes; done += piece, remote.offset += piece) {
            piece = lesser(bytes - done, IbgdaState::MAX_PIECE_BYTES);
            end = queue_.post(group, state_, 1, 1, [&](u32) { return Wqe::transfer(opcode, nic_.on_peer(remote), in_heap(*region, local + done), piece); },
                              fences(opcode));
        }
        if (opcode == Wqe::READ && group.rank() == 0 && nic_.peer(state_, state_.me).is_read_back) {
            memory_fence(false);  // pairs with the acquire in ibgda::quiet, which must then wait for this get
            count_up(&nic_.counts(state_).gets);
        }
        if (blocking) queue_.await_done(group, state_, end);
        if (blocking && opcode == Wqe::READ && nic_.needs_flush) flush(group);
    }

    // If the source is in the heap, the write and the atomic are posted together, and different threads build the
    // entries.
    template <class Group>
    OSHMEM_FN void put_signal(Group group, Remote dest, const u8* source, u64 bytes, Remote signal, Masked update, bool blocking) const {
        const HeapRegion* region = bytes <= IbgdaState::MAX_PIECE_BYTES ? find_region(state_, source, bytes) : nullptr;
        if (!region) move(group, Wqe::WRITE, dest, (u8*)source, bytes, blocking);
        u32 writes = region ? 1 : 0, wide = update.adds ? 0 : 1;
        u64 end = queue_.post(group, state_, writes + 1 + wide, writes + 1 + 2 * wide, [&](u32 i) {
            return i < writes    ? Wqe::transfer(Wqe::WRITE, nic_.on_peer(dest), in_heap(*region, source), bytes)
                   : i == writes ? Wqe::atomic(nic_.on_peer(signal), 8, update, nic_.unwanted())
                                 : Wqe();
        }, fences(Wqe::WRITE));
        if (blocking && region) queue_.await_done(group, state_, end);
    }

    // For a word of 4 or 8 bytes.
    OSHMEM_FN u64 update(Remote word, u32 width, AtomicOp op, u64 operand, u64 expected, bool fetches) const {
        Masked masked = Masked::of(op, width, operand, expected);
        if (!fetches) {
            post_atomic(nic_.on_peer(word), width, masked, nic_.unwanted());
            return 0;
        }
        u64 old = fetch(nic_.on_peer(word), width, masked);
        return width == 8 ? in_host_order(old) : big32((u32)old);
    }

    // The NIC's smallest atomic writes 4 bytes back, which could undo a store to the next short. So a short is read
    // and written by itself, under a lock on its PE. The lock is a ticket lock: the high half of its word counts
    // tickets, and the low half those that have been served. Without contention that takes one round trip, and a second
    // to be sure that the write has arrived.
    OSHMEM_FN u16 update_short(Keyed word, AtomicOp op, u16 operand, u16 expected, bool fetches) const {
        u32 number = IbgdaPeer::lock_for(word.address);
        Keyed lock = peer_.lock(number);
        peer_.lines[number].join(state_, (int)queue_.pe);
        Look seen = look(lock, 1 << 16, word);
        for (u16 ticket = seen.lock >> 16; (u16)seen.lock != ticket; seen = look(lock, 0, word)) end_thread_if_aborted(state_);
        u16 old = seen.value;
        u16 next = op == ADD ? old + operand : op == AND ? old & operand : op == OR ? old | operand : op == XOR ? old ^ operand
                   : op == SWAP || old == expected ? operand : old;
        u32 writes = next != old;
        u64 end = queue_.post(Thread(), state_, writes + 1, writes + 1, [&](u32 i) {
            return i < writes ? Wqe::inline_write(word, (const u8*)&next, 2) : Wqe::atomic(lock, 4, {true, 1, 0x8000, 0, 0}, nic_.unwanted());
        });
        peer_.lines[number].leave();
        if (fetches && writes) queue_.await_done(Thread(), state_, end);
        return old;
    }

    OSHMEM_FN Line& adders() const { return queue_.adders; }

    // If other GPUs may miss what this PE has written to the peer, posts a read behind those writes. A quiet then waits
    // for it.
    OSHMEM_FN void read_back_if_needed() const {
        if (peer_.is_read_back && load_relaxed(&queue_.ready) != load_relaxed(&peer_.read_back_end)) read_back(Thread());
    }

    OSHMEM_FN void quiet() const { queue_.await_done(Thread(), state_, load_acquire(&queue_.ready)); }

    // Makes the NIC's writes to this PE's GPU visible.
    template <class Group>
    OSHMEM_FN void flush(Group group) const {
        IbgdaCall own(state_, state_.me);
        own.queue_.await_done(group, state_, own.read_back(group));
    }

private:
    struct Look {
        u32 lock;
        u16 value;
    };

    OSHMEM_FN Fences fences(Wqe::Opcode opcode) const {
        return opcode == Wqe::WRITE ? Fences{&nic_.counts(state_).fences, &peer_.honoured_fences} : Fences();
    }

    // The peer's NIC reads a byte of its GPU's memory, and on PCIe that read cannot overtake the NIC's earlier writes.
    template <class Group>
    OSHMEM_FN u64 read_back(Group group) const {
        u64 end = queue_.post(group, state_, 1, 1, [&](u32) { return Wqe::transfer(Wqe::READ, peer_.words, nic_.unwanted(), 1); });
        if (group.rank() == 0) store_relaxed(&peer_.read_back_end, end);
        return end;
    }

    // Adds to a lock's word, and then reads the short. The value counts only if the lock turns out to be held.
    OSHMEM_COLD Look look(Keyed lock, u32 addend, Keyed word) const {
        u64 ticket = nic_.lender.borrow(Thread(), state_, (int)queue_.pe);
        u8* buffer = nic_.buffer(ticket);
        queue_.await_done(Thread(), state_, queue_.post(Thread(), state_, 2, 2, [&](u32 i) {
            return i == 0 ? Wqe::atomic(lock, 4, {true, addend, 0, 0, 0}, nic_.keyed(buffer)) : Wqe::transfer(Wqe::READ, word, nic_.keyed(buffer + 64), 2);
        }));
        Look seen{big32(load_relaxed((const u32*)buffer)), load_relaxed((const u16*)(buffer + 64))};
        nic_.lender.give_back(Thread(), state_, ticket);
        return seen;
    }

    OSHMEM_FN Keyed in_heap(const HeapRegion& region, const u8* address) const { return {(u64)address, nic_.regions[region.id][0].key}; }

    template <class Group>
    OSHMEM_FN void move_through_buffer(Group group, Wqe::Opcode opcode, Remote remote, u8* local, u64 bytes) const {
        u64 ticket = nic_.lender.borrow(group, state_, (int)queue_.pe);
        u8* buffer = nic_.buffer(ticket);
        for (u64 done = 0, piece; done < bytes; done += piece, remote.offset += piece) {
            piece = lesser(bytes - done, IbgdaState::BUFFER_BYTES);
            if (opcode == Wqe::WRITE) copy_compactly(group.rank(), group.size(), buffer, local + done, piece);
            queue_.await_done(group, state_, queue_.post(group, state_, 1, 1, [&](u32) { return Wqe::transfer(opcode, nic_.on_peer(remote), nic_.keyed(buffer), piece); },
                                                         fences(opcode)));
            if (opcode == Wqe::READ) copy_compactly(group.rank(), group.size(), local + done, buffer, piece);
        }
        nic_.lender.give_back(group, state_, ticket);
    }

    // An 8-byte swap takes two blocks of the queue. SendQueue::post needs a last entry of one block, so a NOP follows
    // it and asks for the completion.
    OSHMEM_FN u64 post_atomic(Keyed word, u32 bytes, Masked masked, Keyed result) const {
        u32 wide = bytes == 8 && !masked.adds ? 1 : 0;
        return queue_.post(Thread(), state_, 1 + wide, 1 + 2 * wide, [&](u32 i) { return i == 0 ? Wqe::atomic(word, bytes, masked, result) : Wqe(); });
    }

    // Returns the result as the NIC wrote it.
    OSHMEM_COLD u64 fetch(Keyed word, u32 bytes, Masked masked) const {
        u64 ticket = nic_.lender.borrow(Thread(), state_, (int)queue_.pe);
        queue_.await_done(Thread(), state_, post_atomic(word, bytes, masked, nic_.keyed(nic_.buffer(ticket))));
        u64 old = load_relaxed((const u64*)nic_.buffer(ticket));
        nic_.lender.give_back(Thread(), state_, ticket);
        return old;
    }

    // The byte order of an 8-byte result depends on the NIC's mode. It is found once, by fetching a word that is known
    // to hold 1.
    OSHMEM_FN u64 in_host_order(u64 fetched) const {
        if (load_relaxed(&nic_.one_as_fetched) == 0) {
            store_relaxed(&nic_.one_as_fetched, IbgdaCall(state_, state_.me).fetch({(u64)nic_.one(), nic_.buffers_remote_key}, 8, {true, 0, 0, 0, 0}));
        }
        return load_relaxed(&nic_.one_as_fetched) == 1 ? fetched : big64(fetched);
    }

    const State& state_;
    IbgdaState& nic_;
    SendQueue& queue_;
    IbgdaPeer& peer_;
};

}  // namespace oshmem::detail

namespace oshmem::transfer {

struct ibgda {
    using Call = detail::IbgdaCall;

    static OSHMEM_FN detail::IbgdaState& nic(const State& state) { return *(detail::IbgdaState*)state.transfer; }

    template <class Group>
    static OSHMEM_COLD void move(Group group, const State& state, detail::Wqe::Opcode opcode, Remote remote, u8* local, u64 bytes, bool blocking) {
        Call(state, remote.world_pe).move(group, opcode, remote, local, bytes, blocking);
    }

    template <class Group>
    static OSHMEM_FN void put(Group group, const State& state, u32, Remote dest, const u8* source, u64 bytes, bool blocking) {
        move(group, state, detail::Wqe::WRITE, dest, (u8*)source, bytes, blocking);
    }

    template <class Group>
    static OSHMEM_FN void get(Group group, const State& state, u32, u8* dest, Remote source, u64 bytes, bool blocking) {
        move(group, state, detail::Wqe::READ, source, dest, bytes, blocking);
    }

    template <class Group>
    static OSHMEM_COLD void put_signal(Group group, const State& state, u32, Remote dest, const u8* source, u64 bytes, Remote signal,
                                       AtomicOp op, u64 value, bool blocking) {
        Call(state, dest.world_pe).put_signal(group, dest, source, bytes, signal, detail::Masked::of(op, 8, value, 0), blocking);
    }

    static OSHMEM_FN void put_word(const State& state, u32 channel, Remote dest, u32 width, u64 bits) {
        put(Thread(), state, channel, dest, (const u8*)&bits, width, true);
    }

    static OSHMEM_FN u64 get_word(const State& state, u32 channel, Remote source, u32 width) {
        u64 bits = 0;
        get(Thread(), state, channel, (u8*)&bits, source, width, true);
        return bits;
    }

    static OSHMEM_COLD u64 update(const State& state, Remote word, u32 width, AtomicOp op, u64 operand, u64 expected, bool fetches) {
        return Call(state, word.world_pe).update(word, width, op, operand, expected, fetches);
    }

    static OSHMEM_COLD u16 update_short(const State& state, Remote word, AtomicOp op, u16 operand, u16 expected, bool fetches) {
        return Call(state, word.world_pe).update_short(nic(state).on_peer(word), op, operand, expected, fetches);
    }

    // Inline, so that a module gets only the kinds that it uses. A short is written whole, so reading it needs no lock.
    static OSHMEM_FN u64 atomic(const State& state, u32 channel, Remote word, u32 width, AtomicOp op, u64 operand, u64 expected, bool fetches) {
        if (op == detail::FLOAT_ADD) return add_float(state, word, width, operand);
        if (width != 2) return update(state, word, width, op, operand, expected, fetches);
        return op == detail::FETCH ? get_word(state, channel, word, 2) : update_short(state, word, op, (u16)operand, (u16)expected, fetches);
    }

    // The NIC cannot add floats, so that is done by a loop of compare-and-swaps, the first of which only guesses the
    // old value. Threads that fail twice take a lock and go on one at a time, because n threads that all kept retrying
    // would need about n * n / 2 attempts.
    static OSHMEM_COLD u64 add_float(const State& state, Remote word, u32 width, u64 operand) {
        using detail::bit_cast;
        Call call(state, word.world_pe);
        for (u64 old = 0, seen, failures = 0;; old = seen, failures++) {
            if (failures == 2) call.adders().join(state, word.world_pe);
            u64 sum = width == 4 ? bit_cast<u32>(bit_cast<float>((u32)old) + bit_cast<float>((u32)operand))
                                 : bit_cast<u64>(bit_cast<double>(old) + bit_cast<double>(operand));
            seen = update(state, word, width, detail::COMPARE_SWAP, sum, old, true);
            if (seen != old) continue;
            if (failures >= 2) call.adders().leave();
            return old;
        }
    }

    // The data of gets are the NIC's writes to this GPU, so they are flushed once the gets have completed.
    static OSHMEM_COLD void quiet(const State& state, u32) {
        detail::IbgdaCounts& counts = nic(state).counts(state);
        u64 gets = detail::load_acquire(&counts.gets);  // pairs with the fence in IbgdaCall::move
#pragma unroll 1
        for (u32 pe = 0; pe < state.pes; pe++) Call(state, pe).read_back_if_needed();
#pragma unroll 1
        for (u32 pe = 0; pe < state.pes; pe++) Call(state, pe).quiet();
        if (!nic(state).needs_flush && detail::load_relaxed(&counts.flushed_gets) >= gets) return;
        Call(state, state.me).flush(Thread());
        detail::store_relaxed(&counts.flushed_gets, gets);
    }

    static OSHMEM_COLD void make_consistent(const State& state) {
        if (nic(state).needs_flush) Call(state, state.me).flush(Thread());
    }

    // Only counts. The next write to each PE waits until the requests before it have completed; see SendQueue::reserve.
    static OSHMEM_FN void fence(const State& state, u32) { detail::count_up(&nic(state).counts(state).fences); }
};

}  // namespace oshmem::transfer

#ifdef __CUDACC__
extern "C" {
OSHMEM_MARKER oshmem_transfer_ibgda_1;
}
#endif
