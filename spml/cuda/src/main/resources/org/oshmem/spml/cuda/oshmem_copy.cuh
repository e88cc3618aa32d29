// Copies that a number of threads share. Each passes its own rank among them. BATCH loads come before their stores,
// so that enough are in flight to fill the memory system.
#pragma once

#include "oshmem_base.cuh"

namespace oshmem::detail {

// Steps are in units of T.
template <int BATCH, class T>
OSHMEM_FN void copy_as(u32 rank, u32 ranks, T* dest, u64 dest_step, const T* source, u64 source_step, u64 count) {
#pragma unroll 1
    for (u64 i = rank; i < count; i += BATCH * ranks) {
        T held[BATCH] = {};
#pragma unroll
        for (u32 k = 0; k < BATCH; k++) {
            if (i + k * ranks < count) held[k] = source[(i + k * ranks) * source_step];
        }
#pragma unroll
        for (u32 k = 0; k < BATCH; k++) {
            if (i + k * ranks < count) dest[(i + k * ranks) * dest_step] = held[k];
        }
    }
}

// Elements of 1, 2, 4 or 8 bytes, naturally aligned. Strides are in bytes.
template <int BATCH = 4>
OSHMEM_FN void copy_elements(u32 rank, u32 ranks, u8* dest, u64 dest_stride, const u8* source, u64 source_stride,
                             u64 width, u64 count) {
    auto as = [&](auto element) {
        using T = decltype(element);
        copy_as<BATCH>(rank, ranks, (T*)dest, dest_stride / sizeof(T), (const T*)source, source_stride / sizeof(T), count);
    };
    width == 8 ? as(u64()) : width == 4 ? as(u32()) : width == 2 ? as(u16()) : as(u8());
}

// Any bytes, in the widest accesses that the two addresses allow.
template <int BATCH = 4>
OSHMEM_FN void copy_bytes(u32 rank, u32 ranks, u8* dest, const u8* source, u64 bytes) {
    u64 differing = ((u64)dest ^ (u64)source) | 16;
    u64 width = differing & (0 - differing);
    u64 head = lesser((0 - (u64)dest) & (width - 1), bytes);
    u64 body = (bytes - head) & (0 - width);
#pragma unroll 1
    for (u64 i = rank; i < bytes - body; i += ranks) {
        u64 at = i < head ? i : i + body;
        dest[at] = source[at];
    }
    if (width == 16) {
        copy_as<BATCH>(rank, ranks, (u128*)(dest + head), 1, (const u128*)(source + head), 1, body / 16);
    } else {
        u32 shift = width == 8 ? 3 : (u32)width / 2;
        copy_elements<BATCH>(rank, ranks, dest + head, width, source + head, width, width, body >> shift);
    }
}

// A piece of a large copy. Nearly all are aligned and have ACCESSES * 16 bytes for each thread, and need no checks.
template <int ACCESSES>
OSHMEM_FN void copy_tile(u32 rank, u32 ranks, u8* dest, const u8* source, u64 bytes) {
    if (((u64)dest | (u64)source) % 16 != 0 || bytes != ACCESSES * 16 * ranks) {
        return copy_bytes<(ACCESSES < 4 ? ACCESSES : 4)>(rank, ranks, dest, source, bytes);
    }
    u128 held[ACCESSES];
#pragma unroll
    for (u32 k = 0; k < ACCESSES; k++) held[k] = ((const u128*)source + rank)[k * ranks];
#pragma unroll
    for (u32 k = 0; k < ACCESSES; k++) ((u128*)dest + rank)[k * ranks] = held[k];
}

}  // namespace oshmem::detail
