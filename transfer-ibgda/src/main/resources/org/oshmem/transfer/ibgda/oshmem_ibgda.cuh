// GPU threads post requests to an mlx5 NIC themselves. There is one connection to each PE, which keeps the writes and
// atomics to that PE in order.
#pragma once

#include "oshmem_send_queue.cuh"

namespace oshmem::detail {

// In device memory, followed by a SendQueue for each PE. Ibgda.java fills the first eight words.
struct IbgdaState {
    static constexpr u64 BUFFER_BYTES = 4096, MAX_PIECE_BYTES = 1 << 30;

    u64 tag;
    const Keyed* const* regions;  // by region id: this PE's local key, then each PE's address and remote key
    // Pinned bounce buffers for unregistered memory, followed by a word that holds 1 and a word for results that nobody
    // reads.
    u8* buffers;
    u64 buffers_key, buffers_remote_key;
    u64 needs_flush;
    Keyed flush_word;             // on this GPU
    // The value 1 as an 8-byte atomic returns it, which shows the NIC's byte order; 0 until known.
    u64 one_as_fetched;
    u64 unused;
    Lender lender;

    OSHMEM_FN SendQueue& queue(u64 pe) { return ((SendQueue*)(this + 1))[pe]; }
    OSHMEM_FN u8* buffer(u64 ticket) const { return buffers + ticket % Lender::BUFFERS * BUFFER_BYTES; }
    OSHMEM_FN Keyed keyed(const u8* in_buffers) const { return {(u64)in_buffers, buffers_key}; }
    OSHMEM_FN u8* one() const { return buffers + Lender::BUFFERS * BUFFER_BYTES; }
    OSHMEM_FN Keyed unwanted() const { return keyed(one() + 64); }

    OSHMEM_FN Keyed on_peer(Remote remote) const {
        Keyed part = regions[remote.region][1 + remote.world_pe];
        return {part.address + remote.offset, part.key};
    }
};

// One thread's or group's operations on one PE.
class IbgdaCall {
public:
    OSHMEM_FN IbgdaCall(const State& state, u64 pe) : state_(state), nic_(*(IbgdaState*)state.transfer), queue_(nic_.queue(pe)) {}

    // A put or a get. Unless it is blocking, the NIC may go on using local memory that lies in the heap until the next
    // quiet.
    template <class Group>
    OSHMEM_FN void move(Group group, Wqe::Opcode opcode, Remote remote, u8* local, u64 bytes, bool blocking) const {
        if (opcode == Wqe::WRITE && bytes <= Wqe::MAX_INLINE_BYTES) {
            queue_.post(group, state_, 1, 1, [&](u32) { return Wqe::inline_write(nic_.on_peer(remote), local, (u32)bytes); });
            return;
        }
        const HeapRegion* region = find_region(state_, local, bytes);
        if (!region) return move_through_buffer(group, opcode, remote, local, bytes);
        u64 end = 0;
        for (u64 done = 0, piece; done < bytes; done += piece, remote.offset += piece) {
            piece = lesser(bytes - done, IbgdaState::MAX_PIECE_BYTES);
            end = queue_.post(group, state_, 1, 1, [&](u32) { return Wqe::transfer(opcode, nic_.on_peer(remote), in_heap(*region, local + done), piece); });
        }
        if (blocking) queue_.await_done(group, state_, end);
        if (blocking && opcode == Wqe::READ) flush(group);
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
        });
        if (blocking && region) queue_.await_done(group, state_, end);
    }

    // The NIC has no 2-byte atomics, so a short is updated as a masked field of the 4-byte word around it.
    OSHMEM_FN u64 update(Remote word, u32 width, AtomicOp op, u64 operand, u64 expected, bool fetches) const {
        u32 bytes = width == 8 ? 8 : 4, shift = 8 * (word.offset % bytes);
        word.offset -= word.offset % bytes;
        Masked masked = Masked::of(op, width, shift, operand, expected);
        if (!fetches) {
            post_atomic(nic_.on_peer(word), bytes, masked, nic_.unwanted());
            return 0;
        }
        u64 old = fetch(nic_.on_peer(word), bytes, masked);
        return bytes == 8 ? in_host_order(old) : big32((u32)old) >> shift & ~0u >> (32 - 8 * width);
    }

    // A ticket lock for threads whose float additions keep colliding. It guards no data, so it needs no fence.
    OSHMEM_FN void stand_in_line() const {
        u32 place = atomic_update<u32>(ADD, &queue_.line_end, 1, 0);
        await_together(Thread(), state_, (int)queue_.pe, [&] { return load_relaxed(&queue_.line_front) == place; });
    }

    OSHMEM_FN void leave_line() const { atomic_update<u32>(ADD, &queue_.line_front, 1, 0); }

    OSHMEM_FN void quiet() const { queue_.await_done(Thread(), state_, load_acquire(&queue_.ready)); }

    // On a GPU that does not order a NIC's writes for running kernels, makes those writes visible: the NIC reads a word
    // of this GPU's memory, and that read cannot overtake them.
    template <class Group>
    OSHMEM_FN void flush(Group group) const {
        if (!nic_.needs_flush) return;
        SendQueue& own = nic_.queue(state_.me);
        own.await_done(group, state_, own.post(group, state_, 1, 1, [&](u32) { return Wqe::transfer(Wqe::READ, nic_.flush_word, nic_.unwanted(), 1); }));
    }

private:
    OSHMEM_FN Keyed in_heap(const HeapRegion& region, const u8* address) const { return {(u64)address, nic_.regions[region.id][0].key}; }

    template <class Group>
    OSHMEM_FN void move_through_buffer(Group group, Wqe::Opcode opcode, Remote remote, u8* local, u64 bytes) const {
        u64 ticket = nic_.lender.borrow(group, state_, (int)queue_.pe);
        u8* buffer = nic_.buffer(ticket);
        for (u64 done = 0, piece; done < bytes; done += piece, remote.offset += piece) {
            piece = lesser(bytes - done, IbgdaState::BUFFER_BYTES);
            if (opcode == Wqe::WRITE) copy_compactly(group.rank(), group.size(), buffer, local + done, piece);
            queue_.await_done(group, state_, queue_.post(group, state_, 1, 1, [&](u32) { return Wqe::transfer(opcode, nic_.on_peer(remote), nic_.keyed(buffer), piece); }));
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
};

}  // namespace oshmem::detail

namespace oshmem::transfer {

struct ibgda {
    using Call = detail::IbgdaCall;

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
        Call(state, dest.world_pe).put_signal(group, dest, source, bytes, signal, detail::Masked::of(op, 8, 0, value, 0), blocking);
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

    // The NIC cannot add floats, so that is done by a loop of compare-and-swaps, the first of which only guesses the
    // old value. Threads that fail twice take a lock and go on one at a time, because n threads that all kept retrying
    // would need about n * n / 2 attempts.
    static OSHMEM_COLD u64 atomic(const State& state, u32, Remote word, u32 width, AtomicOp op, u64 operand, u64 expected, bool fetches) {
        using detail::bit_cast;
        if (op != detail::FLOAT_ADD) return update(state, word, width, op, operand, expected, fetches);
        Call call(state, word.world_pe);
        for (u64 old = 0, seen, failures = 0;; old = seen, failures++) {
            if (failures == 2) call.stand_in_line();
            u64 sum = width == 4 ? bit_cast<u32>(bit_cast<float>((u32)old) + bit_cast<float>((u32)operand))
                                 : bit_cast<u64>(bit_cast<double>(old) + bit_cast<double>(operand));
            seen = update(state, word, width, detail::COMPARE_SWAP, sum, old, true);
            if (seen != old) continue;
            if (failures >= 2) call.leave_line();
            return old;
        }
    }

    static OSHMEM_COLD void quiet(const State& state, u32) {
#pragma unroll 1
        for (u32 pe = 0; pe < state.pes; pe++) Call(state, pe).quiet();
        make_consistent(state);
    }

    static OSHMEM_COLD void make_consistent(const State& state) { Call(state, state.me).flush(Thread()); }
    static OSHMEM_FN void fence(const State&, u32) {}
};

}  // namespace oshmem::transfer

#ifdef __CUDACC__
extern "C" {
OSHMEM_MARKER oshmem_transfer_ibgda_1;
}
#endif
