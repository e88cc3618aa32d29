// Kernels write requests into rings in pinned memory, which a Java thread, the proxy, drains. All requests for one
// target go into the same ring, called a lane, so they stay in order. A small put's data are copied into the ring too, so
// its source may be any memory, and the put need not wait for the network. A large put or get is a bulk request: it
// names its local memory by address, and the proxies move the data with the GPU's copy engines.
#pragma once

#include "oshmem_slots.cuh"

namespace oshmem::detail {

// Request.java reads these. Every word has the PRESENT bit set, so the proxy can tell when all four have arrived, in
// whatever order. It zeroes them after reading.
struct ProxyRequest {
    enum Kind : u64 { PUT, PUT_WORD, GET, UPDATE, FETCHING_UPDATE, EMPTY, BULK_PUT, BULK_GET, PROBE };
    // Where local memory lies: the answer to a probe, and the op of a bulk request.
    enum Place : u8 { OUT_OF_REACH, ON_GPU, ON_HOST };
    static constexpr u64 PRESENT = 1ull << 63;

    u128 halves[2];

    // For a put, a get or a probe, operand is the bytes. In a bulk request or a probe, expected is the local address.
    OSHMEM_FN void write(u64 fences, Kind kind, Remote at, u64 operand, u32 width = 0, u32 op = 0, u64 expected = 0, u64 buffer = 0) {
        u64 fields = kind | op << 4 | width << 8 | operand >> 63 << 12 | expected >> 63 << 13 | buffer << 14 |
                     (u64)at.region << 20 | (u64)at.world_pe << 40;
        store_pair(halves, {fields | PRESENT, at.offset | fences << 40 | PRESENT});
        store_pair(halves + 1, {operand | PRESENT, expected | PRESENT});
    }
};

// In pinned memory. Lane.java writes it.
struct ProxyProgress {
    u64 completed;  // the number of slots whose requests have taken effect
    u64 consumed;   // no bulk put in a slot below this number needs its source any more
};

// In device memory. Proxy.java fills the pointers, which are to pinned memory.
struct ProxyLane {
    ProxyRequest* requests;
    u8* payloads;         // SLOT_BYTES for each slot, plus one chunk for a put that runs past the ring's end
    const ProxyProgress* progress;
    const u64* answered;  // by buffer: how many answers it has held
    u8* answers;          // a chunk for each buffer
    u64 reserved, seen_completed;
    Lender lender;
};

struct ProxyState {
    static constexpr u64 SLOT_BYTES = 256, MAX_LANES = 8;
    // Up to this size, the ring is as fast as a copy engine.
    static constexpr u64 MAX_SMALL_BYTES = 32 << 10;
    // A bulk request takes a slot for every so many bytes, which bounds the data that a later request waits behind.
    static constexpr u64 BULK_SLOT_BYTES = 4 << 10;
    // Set in fences from the start, where a request drops it. It is clear under a release that knows no bulk requests.
    static constexpr u64 TAKES_BULK = 1ull << 63;

    u64 tag, lanes, slots, chunk_bytes;
    u64 fences;  // counts fences; if it differs between two consecutive requests, the target orders them

    OSHMEM_FN ProxyLane& lane(u32 pe) { return ((ProxyLane*)(this + 1))[pe % MAX_LANES]; }
};

// One thread's or group's requests to one PE.
class ProxyCall {
public:
    OSHMEM_FN ProxyCall(const State& state, int pe)
        : state_(state), proxy_(*(ProxyState*)state.transfer), lane_(proxy_.lane(pe)), pe_(pe),
          fences_(load_relaxed(&proxy_.fences)) {}

    template <class Group>
    OSHMEM_FN void put(Group group, Remote dest, const u8* source, u64 bytes) const {
        for (u64 done = 0, piece; done < bytes; done += piece, dest.offset += piece) {
            piece = lesser(bytes - done, proxy_.chunk_bytes);
            u64 slot = reserve(group, (piece + ProxyState::SLOT_BYTES - 1) / ProxyState::SLOT_BYTES);
            copy_compactly(group.rank(), group.size(), lane_.payloads + slot * ProxyState::SLOT_BYTES, source + done, piece);
            group.sync();
            if (group.rank() == 0) {
                memory_fence(true);  // publishes the payload; pairs with the acquires in Request.read
                lane_.requests[slot].write(fences_, ProxyRequest::PUT, dest, piece);
            }
        }
    }

    OSHMEM_FN void post(ProxyRequest::Kind kind, Remote word, u64 operand, u32 width, u32 op = 0, u64 expected = 0) const {
        lane_.requests[reserve(Thread(), 1)].write(fences_, kind, word, operand, width, op, expected);
    }

    // Makes a request, and copies its answer to dest.
    template <class Group>
    OSHMEM_FN void fetch(Group group, u8* dest, u64 bytes, ProxyRequest::Kind kind, Remote at, u64 operand, u32 width = 0,
                         u32 op = 0, u64 expected = 0) const {
        u64 ticket = lane_.lender.borrow(group, state_, pe_), buffer = ticket % Lender::BUFFERS;
        u64 slot = reserve(group, 1);
        if (group.rank() == 0) lane_.requests[slot].write(fences_, kind, at, operand, width, op, expected, buffer);
        // Pairs with the release in Lane.deliverAnswers.
        await_together(group, state_, pe_, [&] { return load_acquire(lane_.answered + buffer) > ticket / Lender::BUFFERS; });
        copy_compactly(group.rank(), group.size(), dest, lane_.answers + buffer * proxy_.chunk_bytes, bytes);
        lane_.lender.give_back(group, state_, ticket);
    }

    template <class Group>
    OSHMEM_FN void get(Group group, u8* dest, Remote source, u64 bytes) const {
        for (u64 done = 0, piece; done < bytes; done += piece, source.offset += piece) {
            piece = lesser(bytes - done, proxy_.chunk_bytes);
            fetch(group, dest + done, piece, ProxyRequest::GET, source, piece);
        }
    }

    // Makes a put or a get as bulk requests. Returns false, and moves nothing, if the proxy cannot reach the local memory.
    template <class Group>
    OSHMEM_FN bool bulk(Group group, ProxyRequest::Kind kind, Remote at, const u8* local, u64 bytes, bool blocking) const {
        u32 place = place_of(group, local, bytes);
        if (place == ProxyRequest::OUT_OF_REACH) return false;
        // Puts the group's accesses to the local memory before the copy engine's; pairs with the acquires in Request.read.
        if (group.rank() == 0) memory_fence(true);
        u64 end = 0;
#pragma unroll 1
        for (u64 done = 0, piece; done < bytes; done += piece, at.offset += piece) {
            piece = lesser(bytes - done, proxy_.slots / 4 * ProxyState::BULK_SLOT_BYTES);
            u64 count = (piece + ProxyState::BULK_SLOT_BYTES - 1) / ProxyState::BULK_SLOT_BYTES;
            u64 first = reserve_number(group, count);
            ProxyRequest& request = lane_.requests[first & (proxy_.slots - 1)];
            if (group.rank() == 0) request.write(fences_, kind, at, piece, 0, place, (u64)(local + done));
            end = first + count;
        }
        const u64* awaited = kind == ProxyRequest::BULK_PUT ? &lane_.progress->consumed : &lane_.progress->completed;
        // Pairs with the releases in Lane.sendPiece and Lane.complete.
        if (blocking) await_together(group, state_, pe_, [&] { return load_acquire(awaited) >= end; });
        return true;
    }

    // A round trip to this PE's own proxy, which sends nothing to the peer.
    OSHMEM_FN void ping() const {
        u64 number = reserve_number(Thread(), 1);
        lane_.requests[number & (proxy_.slots - 1)].write(fences_, ProxyRequest::EMPTY, {0, pe_, 0}, 0);
        // A read of host memory issued at once would arrive before the proxy's answer, and the next read could start
        // only when that one had returned. So it is faster to pause first.
        for (u64 start = nanoseconds(); nanoseconds() - start < 450;) relax();
        await_together(Thread(), state_, pe_, [&] { return load_relaxed(&lane_.progress->completed) > number; });
    }

    OSHMEM_FN void quiet() const {
        u64 end = load_relaxed(&lane_.reserved);
        await_together(Thread(), state_, ANY_PE, [&] { return has_completed(end); });
    }

private:
    // Of memory outside the heap, only the host can tell: the driver knows neither a block's shared memory nor what a
    // kernel has allocated, for example.
    template <class Group>
    OSHMEM_FN u32 place_of(Group group, const u8* local, u64 bytes) const {
        if ((fences_ & ProxyState::TAKES_BULK) == 0) return ProxyRequest::OUT_OF_REACH;
        if (find_region(state_, local, bytes)) return ProxyRequest::ON_GPU;
        u8 answer = 0;  // only the first thread gets it
        fetch(group, &answer, 1, ProxyRequest::PROBE, {0, pe_, 0}, bytes, 0, 0, (u64)local);
        return (u32)from_first(group, answer);
    }

    // Host memory is slow to read, so a copy of the count in device memory is tried first. Threads may race and store
    // an older count over a newer, which only costs another read of host memory.
    OSHMEM_FN bool has_completed(u64 end) const {
        if (load_acquire(&lane_.seen_completed) >= end) return true;  // pairs with the release below
        u64 completed = load_acquire(&lane_.progress->completed);     // pairs with the release in Lane.complete
        if (completed >= end) store_release(state_, &lane_.seen_completed, completed);
        return completed >= end;
    }

    template <class Group>
    OSHMEM_FN u64 reserve(Group group, u64 count) const {
        return reserve_number(group, count) & (proxy_.slots - 1);
    }

    // Reserves count slots, waits until they are free, and returns the first one's number, not yet wrapped to the
    // ring's size.
    template <class Group>
    OSHMEM_FN u64 reserve_number(Group group, u64 count) const {
        return by_first(group, [&] {
            u64 first = count_up(&lane_.reserved, count), end = first + count;
            bool has_room = end <= proxy_.slots || await_turn(state_, pe_, [&] { return has_completed(end - proxy_.slots); });
            return has_room ? first : ABORTED;
        });
    }

    const State& state_;
    ProxyState& proxy_;
    ProxyLane& lane_;
    const int pe_;
    const u64 fences_;
};

}  // namespace oshmem::detail

namespace oshmem::transfer {

struct proxy {
    using Call = detail::ProxyCall;
    using Request = detail::ProxyRequest;

    template <class Group>
    static OSHMEM_COLD bool bulk(Group group, const State& state, Request::Kind kind, Remote at, const u8* local, u64 bytes,
                                 bool blocking) {
        return Call(state, at.world_pe).bulk(group, kind, at, local, bytes, blocking);
    }

    static OSHMEM_FN bool is_large(u64 bytes) { return bytes > detail::ProxyState::MAX_SMALL_BYTES; }

    template <class Group>
    static OSHMEM_COLD void put(Group group, const State& state, u32, Remote dest, const u8* source, u64 bytes, bool blocking) {
        if (is_large(bytes) && bulk(group, state, Request::BULK_PUT, dest, source, bytes, blocking)) return;
        Call(state, dest.world_pe).put(group, dest, source, bytes);
    }

    template <class Group>
    static OSHMEM_COLD void get(Group group, const State& state, u32, u8* dest, Remote source, u64 bytes, bool blocking) {
        if (is_large(bytes) && bulk(group, state, Request::BULK_GET, source, dest, bytes, blocking)) return;
        Call(state, source.world_pe).get(group, dest, source, bytes);
    }

    template <class Group>
    static OSHMEM_FN void put_signal(Group group, const State& state, u32 channel, Remote dest, const u8* source, u64 bytes,
                                     Remote signal, AtomicOp op, u64 value, bool blocking) {
        put(group, state, channel, dest, source, bytes, blocking);
        if (group.rank() == 0) atomic(state, channel, signal, 8, op, value, 0, false);
    }

    static OSHMEM_COLD void put_word(const State& state, u32, Remote dest, u32 width, u64 bits) {
        Call(state, dest.world_pe).post(Request::PUT_WORD, dest, bits, width);
    }

    static OSHMEM_FN u64 get_word(const State& state, u32 channel, Remote source, u32 width) {
        u64 bits = 0;
        get(Thread(), state, channel, (u8*)&bits, source, width, true);
        return bits;
    }

    static OSHMEM_COLD u64 atomic(const State& state, u32, Remote word, u32 width, AtomicOp op, u64 operand, u64 expected, bool fetches) {
        Call call(state, word.world_pe);
        u64 old = 0;
        if (fetches) {
            call.fetch(Thread(), (u8*)&old, width, Request::FETCHING_UPDATE, word, operand, width, op, expected);
        } else {
            call.post(Request::UPDATE, word, operand, width, op, expected);
        }
        return old;
    }

    static OSHMEM_COLD void quiet(const State& state, u32) {
        for (u32 lane = 0; lane < ((detail::ProxyState*)state.transfer)->lanes; lane++) Call(state, lane).quiet();
    }

    // Requests to one PE already arrive in order, so a fence only marks where the target must not run them in parallel.
    static OSHMEM_FN void fence(const State& state, u32) {
        detail::count_up(&((detail::ProxyState*)state.transfer)->fences);
        // So that a thread which synchronizes with this one afterwards loads the new count.
        detail::memory_fence(false);
    }
    static OSHMEM_FN void make_consistent(const State&) {}
};

}  // namespace oshmem::transfer

#ifdef OSHMEM_TRANSFER_KERNELS
#include "oshmem_proxy_server.cuh"
#endif

#ifdef __CUDACC__
extern "C" {
OSHMEM_MARKER oshmem_transfer_proxy_1;
}
#endif
