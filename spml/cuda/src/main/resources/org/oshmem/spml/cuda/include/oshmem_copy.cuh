// Copies that several threads make together: each passes its own rank, and the number of threads as ranks. A thread
// issues IN_FLIGHT loads before it stores any of them, to keep the memory system busy.
#pragma once

#include "oshmem_base.cuh"

namespace oshmem::detail {

// Strides are in bytes.
template <int IN_FLIGHT, class T>
OSHMEM_FN void copy_as(u32 rank, u32 ranks, u8* dest, u64 dest_stride, const u8* source, u64 source_stride, u64 count) {
#pragma unroll 1
    for (u64 i = rank; i < count; i += IN_FLIGHT * ranks) {
        T held[IN_FLIGHT] = {};
#pragma unroll
        for (u32 k = 0; k < IN_FLIGHT; k++) {
            if (i + k * ranks < count) held[k] = load_data((const T*)(source + (i + k * ranks) * source_stride));
        }
#pragma unroll
        for (u32 k = 0; k < IN_FLIGHT; k++) {
            if (i + k * ranks < count) store_data((T*)(dest + (i + k * ranks) * dest_stride), held[k]);
        }
    }
}

// Elements of 1, 2, 4 or 8 bytes, naturally aligned.
template <int IN_FLIGHT = 4>
OSHMEM_FN void copy_elements(u32 rank, u32 ranks, u8* dest, u64 dest_stride, const u8* source, u64 source_stride,
                             u64 width, u64 count) {
    switch (width) {
        case 8: return copy_as<IN_FLIGHT, u64>(rank, ranks, dest, dest_stride, source, source_stride, count);
        case 4: return copy_as<IN_FLIGHT, u32>(rank, ranks, dest, dest_stride, source, source_stride, count);
        case 2: return copy_as<IN_FLIGHT, u16>(rank, ranks, dest, dest_stride, source, source_stride, count);
        default: return copy_as<IN_FLIGHT, u8>(rank, ranks, dest, dest_stride, source, source_stride, count);
    }
}

// Any bytes, in the widest accesses that the two addresses allow.
template <int IN_FLIGHT = 4>
OSHMEM_FN void copy_bytes(u32 rank, u32 ranks, u8* dest, const u8* source, u64 bytes) {
    u64 differing = ((u64)dest ^ (u64)source) | 16;
    u64 width = differing & (0 - differing);
    u64 head = lesser((0 - (u64)dest) & (width - 1), bytes);
    u64 body = (bytes - head) & (0 - width);
#pragma unroll 1
    for (u64 i = rank; i < bytes - body; i += ranks) {
        u64 at = i < head ? i : i + body;
        store_data(dest + at, load_data(source + at));
    }
    if (width == 16) {
        copy_as<IN_FLIGHT, u128>(rank, ranks, dest + head, 16, source + head, 16, body / 16);
    } else {
        u32 shift = width == 8 ? 3 : (u32)width / 2;
        copy_elements<IN_FLIGHT>(rank, ranks, dest + head, width, source + head, width, width, body >> shift);
    }
}

OSHMEM_COLD void copy_unaligned(u32 rank, u32 ranks, u8* dest, const u8* source, u64 bytes) {
    copy_bytes(rank, ranks, dest, source, bytes);
}

// Forms of copy_bytes and copy_elements that inline little code, since a user's kernel may call them in many places.
OSHMEM_FN void copy_compactly(u32 rank, u32 ranks, u8* dest, const u8* source, u64 bytes) {
    if (((u64)dest | (u64)source | bytes) % 16 != 0) return copy_unaligned(rank, ranks, dest, source, bytes);
    copy_as<4, u128>(rank, ranks, dest, 16, source, 16, bytes / 16);
}

OSHMEM_COLD void copy_strided(u32 rank, u32 ranks, u8* dest, u64 dest_stride, const u8* source, u64 source_stride, u64 width,
                              u64 count) {
    copy_elements(rank, ranks, dest, dest_stride, source, source_stride, width, count);
}

// Copies one tile of a large copy. Nearly every tile is aligned and has exactly ACCESSES * 16 bytes for each thread,
// and takes a path with no bounds checks. passing selects streaming accesses.
template <int ACCESSES>
OSHMEM_FN void copy_tile(u32 rank, u32 ranks, u8* dest, const u8* source, u64 bytes, bool passing) {
    if (((u64)dest | (u64)source) % 16 != 0 || bytes != ACCESSES * 16 * ranks) {
        return copy_bytes<(ACCESSES < 4 ? ACCESSES : 4)>(rank, ranks, dest, source, bytes);
    }
    const u128* from = (const u128*)source + rank;
    u128 *to = (u128*)dest + rank, held[ACCESSES];
#pragma unroll
    for (u32 k = 0; k < ACCESSES; k++) held[k] = passing ? load_passing(from + k * ranks) : load_data(from + k * ranks);
#pragma unroll
    for (u32 k = 0; k < ACCESSES; k++) passing ? store_passing(to + k * ranks, held[k]) : store_data(to + k * ranks, held[k]);
}

}  // namespace oshmem::detail
