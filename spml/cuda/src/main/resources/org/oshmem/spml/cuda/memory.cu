// The kernels behind the host's fills and strided transfers. The driver has no 64-bit fill, and limits its pitches.
#include "oshmem_copy.cuh"

using namespace oshmem;

struct Fill {
    u8* dest;
    u64 width, bits, count;
};

extern "C" __global__ void fill(const Fill fill) {
    follow_stream();
    for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < fill.count; i += gridDim.x * blockDim.x) {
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
    u32 rank = blockIdx.x * blockDim.x + threadIdx.x, ranks = gridDim.x * blockDim.x;
    u64 bits = (u64)copy.dest | copy.dest_stride | (u64)copy.source | copy.source_stride | copy.block_bytes | 8;
    if ((bits & (0 - bits)) == copy.block_bytes) {
        copy_elements(rank, ranks, copy.dest, copy.dest_stride, copy.source, copy.source_stride, copy.block_bytes,
                      copy.blocks);
        return;
    }
    for (u64 block = rank / 32; block < copy.blocks; block += ranks / 32) {  // a warp for each block
        copy_bytes(rank % 32, 32, copy.dest + block * copy.dest_stride, copy.source + block * copy.source_stride,
                   copy.block_bytes);
    }
}
