// The self-test that a transfer must pass, the kernel that completes a user's kernel's operations after it has ended,
// those that make Java's one-sided calls through the transfer, and the transfers' own kernels.
#define OSHMEM_TRANSFER_KERNELS
#include "oshmem.cuh"

using namespace oshmem;
using namespace oshmem::detail;

#define CHECK(condition) \
    if (!(condition)) return __LINE__

// All bytes of an operand differ, so that a wrong byte order shows.
template <class Word>
OSHMEM_COLD u64 check_atomics(Route route, Target word) {
    const Word a = (Word)0x0807060504030201ull, b = (Word)0x1122334455667788ull;
    route.put_word<u64>(word, ~0ull);
    route.fence();
    route.put_word<Word>(word, a);
    route.fence();
    CHECK(route.atomic<Word>(ADD, word, b, 0, true) == a);
    CHECK(route.atomic<Word>(COMPARE_SWAP, word, a, b, true) == (Word)(a + b));
    CHECK(route.atomic<Word>(COMPARE_SWAP, word, b, a + b, true) == (Word)(a + b));
    CHECK(route.atomic<Word>(XOR, word, a, 0, true) == b);
    CHECK(route.atomic<Word>(AND, word, b, 0, true) == (a ^ b));
    CHECK(route.atomic<Word>(OR, word, a, 0, true) == ((a ^ b) & b));
    route.atomic<Word>(SWAP, word, (Word)~0ull, 0, false);
    route.quiet();
    CHECK(route.atomic<Word>(ADD, word, 2, 0, true) == (Word)~0ull);
    CHECK(route.get_word<u64>(word) == (sizeof(Word) == 8 ? 1 : ~0ull << 8 * sizeof(Word) % 64 | 1));
    return 0;
}

// own is symmetric memory that no other PE uses.
OSHMEM_COLD u64 check_peer(Route route, Target theirs, u8* own) {
    constexpr u32 BYTES = 100;
    u8 local[BYTES];
    for (u32 i = 0; i < BYTES; i++) local[i] = own[i] = (u8)(3 * i + 1);
    route.put_word<u64>(theirs + 256, 0);
    route.fence();
    route.put(Thread(), theirs + 1, local, BYTES, true);
    route.put_signal(Thread(), theirs + 128, own, BYTES, theirs + 256, ADD, 7, false);
    route.quiet();
    for (u32 i = 0; i < BYTES; i++) local[i] = own[i] = 0;
    route.get(Thread(), own, theirs + 1, BYTES, true);
    route.get(Thread(), local, theirs + 128, BYTES, true);
    for (u32 i = 0; i < BYTES; i++) CHECK(local[i] == (u8)(3 * i + 1) && own[i] == local[i]);
    CHECK(route.get_word<u64>(theirs + 256) == 7);
    u64 line = check_atomics<u16>(route, theirs + 264);
    if (line == 0) line = check_atomics<u32>(route, theirs + 264);
    return line != 0 ? line : check_atomics<u64>(route, theirs + 264);
}

// The state holds one region and maps it on no PE, so every operation goes through the transfer.
extern "C" __global__ void self_test(const State* state, u64* verdict) {
    u8* region = state->regions[0].base;
    Located start(*state, region, 4096);
    u64 line = check_peer({*state, 0}, start.on(state->me) + 1024, region);
    if (line == 0) line = check_peer({*state, 0}, start.on((state->me + 1) % state->pes) + 2048, region);
    *verdict = line == 0 ? ~0ull : line;
}

extern "C" __global__ void complete(const State* state) { transfer::quiet(*state, transfer::EVERY_CHANNEL); }

// A put or a get of equally spaced blocks, and after a put perhaps a signal. All is complete when the kernel ends.
// A place is a region's id << 48 | an offset in it; a signal's op is 0 for none, or else 1 + its AtomicOp.
extern "C" __global__ void __launch_bounds__(256) oshmem_move(const State* state, u64 is_put, u64 pe, u64 place, u64 remote_stride,
                                                              u8* local, u64 local_stride, u64 bytes, u64 blocks,
                                                              u64 signal_place, u64 signal_op, u64 signal_value) {
    auto target = [&](u64 at) { return Target{nullptr, {(u32)(at >> 48), (int)pe, at << 16 >> 16}}; };
    Route route{*state, 0};
    Target remote = target(place);
    Block block;
    u64 bits = place | remote_stride | (u64)local | local_stride | bytes | 8;
    if (signal_op != 0) {
        route.put_signal(block, remote, local, bytes, target(signal_place), (AtomicOp)(signal_op - 1), signal_value, false);
    } else if (blocks > 1 && (bits & (0 - bits)) == bytes) {
        is_put ? route.put_elements(block, remote, remote_stride, local, local_stride, (u32)bytes, blocks)
               : route.get_elements(block, local, local_stride, remote, remote_stride, (u32)bytes, blocks);
    } else {
        for (u64 i = 0; i < blocks; i++, block.sync()) {
            is_put ? route.put(block, remote + i * remote_stride, local + i * local_stride, bytes, false)
                   : route.get(block, local + i * local_stride, remote + i * remote_stride, bytes, false);
        }
    }
    route.leave(block);
    if (block.rank() == 0) route.quiet();
}

extern "C" __global__ void __launch_bounds__(1) oshmem_after_wait(const State* state) { Route{*state, 0}.after_wait(); }
