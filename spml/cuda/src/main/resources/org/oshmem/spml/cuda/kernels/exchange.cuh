// Runs a group of sends and receives in one launch. The messages to one peer, or from one peer, form a lane and are
// handled in order. Each lane has its own warps, and all are resident together, so no order of messages can deadlock.
//
// The receiver holds a ring of slots for each sender. Each use of a slot has a sequence number, called a turn. A small
// message travels inside its slot. For a large one the slot carries the source's address, and the receiver's warps copy
// straight from there. If they cannot reach the source, the sender copies it in chunks through the following slots.
#pragma once

#include "oshmem_cell.cuh"
#include "oshmem_copy.cuh"
#include "oshmem_groups.cuh"
#include "oshmem_watch.cuh"

namespace oshmem::detail {

constexpr u32 EAGER_BYTES = 1024, TILE_ACCESSES = 8, CHUNK_BYTES = 2 * TILE_ACCESSES * 16 * WARP_LANES;

struct Slot {
    // The peer writes the fields from here to chunk.
    alignas(128) Cell header;
    u64 chunk_turn;
    u64 taken_turn;  // 1 + the last turn of this PE's sends that the peer has read from its slot of this index
    alignas(128) Cell cells[EAGER_BYTES / CELL_BYTES];
    u8 chunk[CHUNK_BYTES];
    // Counters that the receiver's warps share while they copy a large message.
    u64 arrivals, next_chunk;
};

// What a PE holds for one peer. The slots follow.
struct alignas(128) Pipe {
    struct End {
        u64 turns, finished_warps, next_chunk;
    };

    End ends[3];  // by Lane::Kind
    // Counters for streams to wait on. waiting is the number of messages that have arrived and are not yet received.
    // untaken is minus the number that this PE has sent and the peer has not yet received, so that a wait for "at least
    // 0" ends when all have been.
    u64 waiting, untaken;

    OSHMEM_FN Slot& slot(u64 index) { return ((Slot*)(this + 1))[index]; }
};

// ExchangeLaunch.java writes a table of all lanes, followed by all their messages.
struct Lane {
    enum Kind : u32 { SEND, RECEIVE, COPY };

    Pipe *mine, *theirs;
    u32 kind, world_pe;
    u32 end_warp, end_message;  // each begins where the lane before ends
};

struct Message {
    // The forms of origin, which tells the receiver where a large message's data are.
    static constexpr u64 IN_CHUNKS = 0, KNOWN_TO_RECEIVER = 1, ADDRESS = 1ull << 63, SLOT_SHIFT = 48;

    u8* local;
    u64 shape;   // bits of a collective call's signature << 48 | bytes << 8 | type << 4 | width
    // IN_CHUNKS; ADDRESS | an address; a heap region's slot + 1 << SLOT_SHIFT | an offset in it; or KNOWN_TO_RECEIVER, if
    // the receiver's own message has the origin.
    u64 origin;

    OSHMEM_FN u64 bytes() const { return shape << 16 >> 24; }
    OSHMEM_FN bool is_in_collective() const { return shape >> 48 != 0; }
    OSHMEM_FN u64 chunks() const { return (bytes() + CHUNK_BYTES - 1) / CHUNK_BYTES; }
    OSHMEM_FN Packed packed() const { return {shape & 15, (u32)shape & 15, bytes()}; }
};

struct Exchange {
    const State* state;
    u64 slots;  // a power of two
    u64 counts_messages;
    u64 lanes;
    // Whether to copy with streaming loads and stores; see load_passing.
    u64 passing;
    const u64* table;  // null if the kernel's parameter holds it
};

// One warp's part in a lane.
class LaneWarp {
public:
    OSHMEM_FN LaneWarp(const Exchange& call, const Lane& lane, u32 index, u32 warps)
        : call_(call), state_(*call.state), lane_(lane), index_(index), warps_(warps), turn_(end().turns) {}

    OSHMEM_FN void send(const Message* message, const Message* last) {
        // An earlier step of the collective may have been ended with no data, and this one must not pass that on.
        if (message->is_in_collective()) rejoin(warp_, !is_aborted(state_));
        u64 lent_until = 0;
        for (; message != last; message++) {
            if (index_ == 0) post(*message);
            turn_++;
            if (message->bytes() <= EAGER_BYTES) continue;
            if (message->origin != Message::IN_CHUNKS) {
                lent_until = turn_;
                continue;
            }
            for (u64 chunk = index_; chunk < message->chunks(); chunk += warps_) {
                u64 turn = turn_ + chunk;
                await_room(turn);
                copy_chunk(theirs(turn).chunk, message->local + chunk * CHUNK_BYTES, *message, chunk);
                warp_.sync();
                // Publishes the chunk; pairs with the acquire in receive_chunks.
                if (warp_.rank() == 0) store_release(state_, &theirs(turn).chunk_turn, turn + 1);
            }
            turn_ += message->chunks();
        }
        // The receiver reads a large message from this PE's memory, so the source may be reused only when the receiver
        // has released every slot up to the last such message.
        if (index_ == 0 && !lends_past_the_launch()) {
            for (u64 back = 0; back < call_.slots && back < lent_until; back += WARP_LANES) {
                u64 mine = back + warp_.rank();
                rejoin(warp_, mine >= lesser(call_.slots, lent_until) || await_taken(lent_until - 1 - mine));
            }
        }
    }

    OSHMEM_FN void receive(const Message* message, const Message* last) {
        for (; message != last; message++) {
            u64 turn = turn_++;
            if (message->bytes() <= EAGER_BYTES) {
                if (index_ == 0) receive_cells(*message, turn);
                continue;
            }
            u64 origin = await_header(*message, turn);
            // Pairs with the fence before the header in post, so that the sender's writes to the source are visible.
            load_acquire(&mine(turn).header.low.low);
            if (origin != Message::IN_CHUNKS) {
                const u8* source = locate(origin == Message::KNOWN_TO_RECEIVER ? message->origin : origin);
                for (u64 chunk = index_; chunk < message->chunks();) {
                    chunk = copy_and_claim(message->local, source, *message, chunk, &mine(turn).next_chunk);
                }
            }
            if (is_last_to_count(&mine(turn).arrivals)) {
                mine(turn).next_chunk = 0;
                // Resets the counters before take lets the sender reuse the slot; pairs with await_taken.
                memory_fence(state_.many_gpus);
                take(turn, true);
            }
            if (origin == Message::IN_CHUNKS) receive_chunks(*message);
        }
    }

    // Messages to this PE itself, whose origin is their source.
    OSHMEM_FN void copy(const Message* message, const Message* last) {
        u64 first = 0;
        for (u64 chunk = index_; message != last; first += message->chunks(), message++) {
            while (chunk < first + message->chunks()) {
                chunk = copy_and_claim(message->local, (const u8*)message->origin, *message, chunk - first, &end().next_chunk);
            }
        }
    }

    // The turn counter lives in GPU memory, not in the arguments, so that a graph can replay the launch.
    OSHMEM_FN void finish() {
        if (is_last_to_count(&end().finished_warps)) {
            end().turns = turn_;
            end().next_chunk = 0;
        }
    }

private:
    // If counts_messages is 2, the stream waits after this launch until the receivers have read the large messages, so
    // the kernel need not.
    OSHMEM_FN bool lends_past_the_launch() const { return call_.counts_messages == 2; }

    OSHMEM_FN Pipe::End& end() const { return lane_.mine->ends[lane_.kind]; }
    OSHMEM_FN Slot& mine(u64 turn) const { return lane_.mine->slot(turn & (call_.slots - 1)); }
    OSHMEM_FN Slot& theirs(u64 turn) const { return lane_.theirs->slot(turn & (call_.slots - 1)); }

    // Never 0, so that zeroed memory matches no turn. The same flag recurs only after 2^31 turns.
    static OSHMEM_FN u32 flag_of(u64 turn) { return (u32)turn << 1 | 1; }

    template <class Condition>
    OSHMEM_FN bool await_peer(Condition arrived) const {
        return await(state_, [&] { return (int)lane_.world_pe; }, arrived);
    }

    // The acquire pairs with the store in take: the receiver has read the slot, and any source that the slot pointed
    // to.
    OSHMEM_FN bool await_taken(u64 turn) const {
        return await_peer([&] { return load_acquire(&mine(turn).taken_turn) > turn; });
    }

    OSHMEM_FN void await_room(u64 turn) const { rejoin(warp_, turn < call_.slots || await_taken(turn - call_.slots)); }

    OSHMEM_FN void post(const Message& message) const {
        await_room(turn_);
        Slot& slot = theirs(turn_);
        if (message.bytes() <= EAGER_BYTES) {
            for (u32 cell = warp_.rank(); cell < cells_for(message.bytes()); cell += WARP_LANES) {
                slot.cells[cell].write(flag_of(turn_), message.packed().load(message.local, cell));
            }
        }
        if (warp_.rank() != 0) return;
        // Publishes the source, which earlier kernels wrote; pairs with the acquire in receive.
        if (message.bytes() > EAGER_BYTES && state_.many_gpus) memory_fence(true);
        slot.header.write(flag_of(turn_), {message.shape, message.origin});
        if (call_.counts_messages) {
            atomic_update<u64>(ADD, &lane_.mine->untaken, ~0ull);
            atomic_update<u64>(ADD, &lane_.theirs->waiting, 1);
        }
    }

    // Returns the message's origin.
    OSHMEM_FN u64 await_header(const Message& expected, u64 turn) const {
        Cell header;
        rejoin(warp_, await_peer([&] { return (header = mine(turn).header.read()).has(flag_of(turn)); }));
        if (header.data().low != expected.shape && !expected.is_in_collective()) {
            fail(state_, MESSAGES_DIFFER, lane_.world_pe, header.data().low, expected.shape);
        }
        if (header.data().low != expected.shape) {
            // The stream is held until the job has failed, since the call's later steps would spread wrong data.
            report(state_, CALLS_DIFFER, lane_.world_pe);
            await_peer([] { return false; });
            end_thread();
        }
        return header.data().high;
    }

    OSHMEM_FN void receive_cells(const Message& message, u64 turn) const {
        await_header(message, turn);
        bool arrived = true;
        for (u32 index = warp_.rank(); arrived && index < cells_for(message.bytes()); index += WARP_LANES) {
            Cell cell;
            arrived = await_peer([&] { return (cell = mine(turn).cells[index].read()).has(flag_of(turn)); });
            if (arrived) message.packed().store(message.local, index, cell.data());
        }
        rejoin(warp_, arrived);
        if (warp_.rank() == 0) take(turn, true);
    }

    OSHMEM_FN void receive_chunks(const Message& message) {
        for (u64 chunk = index_; chunk < message.chunks(); chunk += warps_) {
            u64 turn = turn_ + chunk;
            // The acquire pairs with the store_release in send, which publishes the chunk.
            rejoin(warp_, await_peer([&] { return load_acquire(&mine(turn).chunk_turn) > turn; }));
            copy_chunk(message.local + chunk * CHUNK_BYTES, mine(turn).chunk, message, chunk);
            warp_.sync();
            if (warp_.rank() == 0) take(turn, false);
        }
        turn_ += message.chunks();
    }

    // Tells the sender that the slot has been read. No fence is needed: the loads have finished, since their results
    // have been used.
    OSHMEM_FN void take(u64 turn, bool is_message) const {
        store_relaxed(&theirs(turn).taken_turn, turn + 1);
        if (is_message && call_.counts_messages) {
            atomic_update<u64>(ADD, &lane_.mine->waiting, ~0ull);
            atomic_update<u64>(ADD, &lane_.theirs->untaken, 1);
        }
    }

    OSHMEM_FN const u8* locate(u64 origin) const {
        if (origin & Message::ADDRESS) return (const u8*)(origin & ~Message::ADDRESS);
        u64 offset = origin & ((1ull << Message::SLOT_SHIFT) - 1);
        return state_.regions[(origin >> Message::SLOT_SHIFT) - 1].peers[lane_.world_pe] + offset;
    }

    OSHMEM_FN void copy_chunk(u8* dest, const u8* source, const Message& message, u64 chunk) const {
        constexpr u32 TILE = CHUNK_BYTES / 2;
        u32 bytes = (u32)lesser(message.bytes() - chunk * CHUNK_BYTES, CHUNK_BYTES);
#pragma unroll 1
        for (u32 at = 0; at < bytes; at += TILE) {
            u32 now = lesser(bytes - at, TILE);
            call_.passing ? copy_tile<TILE_ACCESSES>(warp_.rank(), WARP_LANES, dest + at, source + at, now, true)
                          : copy_tile<TILE_ACCESSES>(warp_.rank(), WARP_LANES, dest + at, source + at, now, false);
        }
    }

    // Copies one chunk, and returns the next for this warp. Warps claim chunks from a shared counter, since some
    // multiprocessors are faster than others.
    OSHMEM_FN u64 copy_and_claim(u8* dest, const u8* source, const Message& message, u64 chunk, u64* claimed) const {
        u64 next = warp_.rank() == 0 ? count_up(claimed) : 0;
        copy_chunk(dest + chunk * CHUNK_BYTES, source + chunk * CHUNK_BYTES, message, chunk);
        return warps_ + from_first_lane(WARP_LANES, next);
    }

    // True on one thread of the last of the lane's warps to get here, which resets the counter. There is no fence,
    // which would cost bandwidth in every warp: a warp's loads have finished when it counts, since its stores depended
    // on them.
    OSHMEM_FN bool is_last_to_count(u64* count) const {
        warp_.sync();
        if (warp_.rank() != 0 || (warps_ > 1 && count_up(count) != warps_ - 1)) return false;
        *count = 0;
        return true;
    }

    const Exchange& call_;
    const State& state_;
    const Lane& lane_;
    const Warp warp_ = {};
    const u32 index_, warps_;
    u64 turn_;
};

// The block size must be a multiple of the warp size. A lane's warps are spread over the blocks, so that no lane runs
// only on slow multiprocessors.
OSHMEM_FN void exchange(const Exchange& call, const u64* table) {
    const Lane* lanes = (const Lane*)table;
    const Message* messages = (const Message*)(lanes + call.lanes);
    u32 warp = thread_in_block() / WARP_LANES * blocks_in_grid() + block_in_grid(), at = 0;
    while (at < call.lanes && warp >= lanes[at].end_warp) at++;
    if (at == call.lanes) return;
    Lane lane = lanes[at];
    u32 first_warp = at == 0 ? 0 : lanes[at - 1].end_warp;
    const Message *first = messages + (at == 0 ? 0 : lanes[at - 1].end_message), *last = messages + lane.end_message;
    LaneWarp mine(call, lane, warp - first_warp, lane.end_warp - first_warp);
    switch (lane.kind) {
        case Lane::SEND: mine.send(first, last); break;
        case Lane::RECEIVE: mine.receive(first, last); break;
        default: mine.copy(first, last);
    }
    mine.finish();
}

}  // namespace oshmem::detail
