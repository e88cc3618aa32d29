// The kernels for fills, strided copies and signals that the host enqueues. The driver's own operations will not do: it
// has no 64-bit fill, limits the pitch of 2D copies, and cannot add to a word.
#include "oshmem_shmem.cuh"
#include "oshmem_transfer.cuh"

using namespace oshmem;
using namespace oshmem::detail;

// A put and then a signal, in one launch. The host copies a large put beforehand, and passes 0 bytes here.
struct PutSignal {
    const State* state;
    u8* dest;
    const u8* source;
    u64 bytes;
    u64* word;
    u64 value, adds;
};

extern "C" __global__ void put_signal(const PutSignal put) {
    follow_stream();
    copy_compactly(thread_in_block(), threads_in_block(), put.dest, put.source, put.bytes);
    Route{*put.state, 0}.signal_after(Block(), {(u8*)put.word, {}}, put.adds ? ADD : SWAP, put.value);
}

struct AwaitSignal {
    const State* state;
    const u64* word;
    u64 cmp, is_unsigned, value;
};

extern "C" __global__ void await_signal(const AwaitSignal wait) {
    follow_stream();
    u64 bias = wait.is_unsigned ? 0 : 1ull << 63;
    // The acquire pairs with the sender's fence in Route::signal_after.
    await(*wait.state, [] { return ANY_PE; },
          [&] { return compare(load_acquire(wait.word) ^ bias, (Cmp)wait.cmp, wait.value ^ bias); });
}

struct Fill {
    u8* dest;
    u64 width, bits, count;
};

extern "C" __global__ void fill(const Fill fill) {
    follow_stream();
    for (u64 i = block_in_grid() * threads_in_block() + thread_in_block(); i < fill.count; i += blocks_in_grid() * threads_in_block()) {
        switch (fill.width) {
            case 8: ((u64*)fill.dest)[i] = fill.bits; break;
            case 4: ((u32*)fill.dest)[i] = (u32)fill.bits; break;
            case 2: ((u16*)fill.dest)[i] = (u16)fill.bits; break;
            default: fill.dest[i] = (u8)fill.bits;
        }
    }
}

struct Blocks {
    u8* dest;
    u64 dest_stride;
    const u8* source;
    u64 source_stride, block_bytes, blocks;
};

extern "C" __global__ void copy_blocks(const Blocks copy) {
    follow_stream();
    u32 rank = block_in_grid() * threads_in_block() + thread_in_block(), ranks = blocks_in_grid() * threads_in_block();
    u64 bits = (u64)copy.dest | copy.dest_stride | (u64)copy.source | copy.source_stride | copy.block_bytes | 8;
    if ((bits & (0 - bits)) == copy.block_bytes) {
        copy_elements(rank, ranks, copy.dest, copy.dest_stride, copy.source, copy.source_stride, copy.block_bytes,
                      copy.blocks);
        return;
    }
    // A warp for each chunk of each block, so that a few large blocks still use the whole GPU.
    constexpr u64 CHUNK_BYTES = 4096;
    u64 chunks = (copy.block_bytes + CHUNK_BYTES - 1) / CHUNK_BYTES;
    for (u64 chunk = rank / 32; chunk < copy.blocks * chunks; chunk += ranks / 32) {
        u64 block = chunk / chunks, at = (chunk - block * chunks) * CHUNK_BYTES;
        copy_bytes(rank % 32, 32, copy.dest + block * copy.dest_stride + at, copy.source + block * copy.source_stride + at,
                   lesser(copy.block_bytes - at, CHUNK_BYTES));
    }
}
