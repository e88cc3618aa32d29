// Copies that a number of threads share. Each passes its own rank among them.
#pragma once

#include "oshmem_base.cuh"

namespace oshmem {

// Steps are in units of T. Loads come in batches, so that enough are in flight to fill the memory system.
template <class T>
OSHMEM_FN void copy_as(u32 rank, u32 ranks, T* dest, u64 dest_step, const T* source, u64 source_step, u64 count) {
    constexpr int BATCH = 2;
    u64 i = rank;
#pragma unroll 1
    for (; i + (u64)(BATCH - 1) * ranks < count; i += (u64)BATCH * ranks) {
        T held[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++) held[k] = source[(i + (u64)k * ranks) * source_step];
#pragma unroll
        for (int k = 0; k < BATCH; k++) dest[(i + (u64)k * ranks) * dest_step] = held[k];
    }
#pragma unroll 1
    for (; i < count; i += ranks) dest[i * dest_step] = source[i * source_step];
}

// Elements of 1, 2, 4 or 8 bytes, naturally aligned. Strides are in bytes.
OSHMEM_FN void copy_elements(u32 rank, u32 ranks, u8* dest, u64 dest_stride, const u8* source, u64 source_stride,
                             u64 width, u64 count) {
    switch (width) {
        case 8: return copy_as<u64>(rank, ranks, (u64*)dest, dest_stride / 8, (const u64*)source, source_stride / 8, count);
        case 4: return copy_as<u32>(rank, ranks, (u32*)dest, dest_stride / 4, (const u32*)source, source_stride / 4, count);
        case 2: return copy_as<u16>(rank, ranks, (u16*)dest, dest_stride / 2, (const u16*)source, source_stride / 2, count);
        default: return copy_as<u8>(rank, ranks, dest, dest_stride, source, source_stride, count);
    }
}

// Any bytes, in the widest accesses that the two addresses allow.
OSHMEM_FN void copy_bytes(u32 rank, u32 ranks, u8* dest, const u8* source, u64 bytes) {
    u64 differing = ((u64)dest ^ (u64)source) | 16;
    u64 width = differing & (0 - differing);
    u64 head = (0 - (u64)dest) & (width - 1);
    if (head > bytes) head = bytes;
    u64 body = (bytes - head) & (0 - width);
    for (u64 i = rank; i < bytes - body; i += ranks) {
        u64 at = i < head ? i : i + body;
        dest[at] = source[at];
    }
    if (width == 16) {
        copy_as<u128>(rank, ranks, (u128*)(dest + head), 1, (const u128*)(source + head), 1, body / 16);
    } else {
        copy_elements(rank, ranks, dest + head, width, source + head, width, width, body / width);
    }
}

}  // namespace oshmem
