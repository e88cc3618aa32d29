// Small messages, in cells that carry their own flag: each 64-bit word has 4 bytes of data and 4 of flag, so a reader
// that sees the flag has the data, and neither side needs a fence.
#pragma once

#include "oshmem_base.cuh"

namespace oshmem::detail {

constexpr u32 CELL_BYTES = 16;

OSHMEM_FN u64 cells_for(u64 bytes) { return (bytes + CELL_BYTES - 1) / CELL_BYTES; }

struct Cell {
    u128 low, high;

    static OSHMEM_FN u128 flagged(u32 flag, u64 data) {
        u64 top = (u64)flag << 32;
        return {top | (u32)data, top | data >> 32};
    }

    OSHMEM_FN void write(u32 flag, u128 data) {
        store_pair(&low, flagged(flag, data.low));
        store_pair(&high, flagged(flag, data.high));
    }

    OSHMEM_FN Cell read() const { return {load_pair(&low), load_pair(&high)}; }

    // These three are for a copy that read() made.
    OSHMEM_FN u32 first_flag() const { return (u32)(low.low >> 32); }

    OSHMEM_FN bool has(u32 flag) const {
        u64 top = (u64)flag << 32;
        return ((low.low ^ top) | (low.high ^ top) | (high.low ^ top) | (high.high ^ top)) >> 32 == 0;
    }

    OSHMEM_FN u128 data() const { return {(u32)low.low | low.high << 32, (u32)high.low | high.high << 32}; }
};

// A view of strided elements of 1, 2, 4 or 8 bytes as if they were contiguous and cut into cells. The stride is in
// bytes.
struct Packed {
    u64 stride;
    u32 width;
    u64 bytes;

    OSHMEM_FN bool is_one_access(const u8* base, u64 cell) const {
        return stride == width && (u64)base % 16 == 0 && (cell + 1) * CELL_BYTES <= bytes;
    }

    OSHMEM_FN u64 first_element(u64 cell) const { return cell << (width == 8 ? 1 : 4 - width / 2); }

    // Bytes past the last element read as zeros.
    OSHMEM_FN u128 load(const u8* base, u64 cell) const {
        if (is_one_access(base, cell)) return load_data((const u128*)base + cell);
        u128 data = {0, 0};
        const u8* at = base + first_element(cell) * stride;
#pragma unroll 1
        for (u32 byte = 0; byte < CELL_BYTES && cell * CELL_BYTES + byte < bytes; byte += width, at += stride) {
            u64 bits = width == 8   ? load_data((const u64*)at)
                       : width == 4 ? load_data((const u32*)at)
                       : width == 2 ? load_data((const u16*)at)
                                    : load_data(at);
            bits <<= byte % 8 * 8;
            data = {data.low | (byte < 8 ? bits : 0), data.high | (byte < 8 ? 0 : bits)};
        }
        return data;
    }

    OSHMEM_FN void store(u8* base, u64 cell, u128 data) const {
        if (is_one_access(base, cell)) return store_data((u128*)base + cell, data);
        u8* at = base + first_element(cell) * stride;
#pragma unroll 1
        for (u32 byte = 0; byte < CELL_BYTES && cell * CELL_BYTES + byte < bytes; byte += width, at += stride) {
            u64 bits = (byte < 8 ? data.low : data.high) >> byte % 8 * 8;
            switch (width) {
                case 8: store_data((u64*)at, bits); break;
                case 4: store_data((u32*)at, (u32)bits); break;
                case 2: store_data((u16*)at, (u16)bits); break;
                default: store_data(at, (u8)bits);
            }
        }
    }
};

// Packed's load and store for a run of aligned 32-bit words. They have no loop, so a thread can have several in flight.
OSHMEM_FN u128 load_words(const u8* base, u32 bytes, u32 cell) {
    const u32* at = (const u32*)(base + cell * CELL_BYTES);
    int left = bytes - cell * CELL_BYTES;
    if ((u64)at % 16 == 0 && left >= (int)CELL_BYTES) return load_data((const u128*)at);
    u64 words[4];
#pragma unroll
    for (int k = 0; k < 4; k++) words[k] = 4 * k < left ? load_data(at + k) : 0;
    return {words[0] | words[1] << 32, words[2] | words[3] << 32};
}

OSHMEM_FN void store_words(u8* base, u32 bytes, u32 cell, u128 data) {
    u32* at = (u32*)(base + cell * CELL_BYTES);
    int left = bytes - cell * CELL_BYTES;
    if ((u64)at % 16 == 0 && left >= (int)CELL_BYTES) return store_data((u128*)at, data);
#pragma unroll
    for (int k = 0; k < 4; k++) {
        if (4 * k < left) store_data(at + k, (u32)((k < 2 ? data.low : data.high) >> k % 2 * 32));
    }
}

// Bytes cut into equal shares of whole cells. The last shares may be short or empty.
template <class Size>
struct Shares {
    Size bytes, each;

    OSHMEM_FN Shares(Size bytes, u32 count) : bytes(bytes), each(((Size)cells_for(bytes) + count - 1) / count * CELL_BYTES) {}

    OSHMEM_FN Size start(u32 share) const { return lesser(share * each, bytes); }
    OSHMEM_FN Size size(u32 share) const { return lesser(bytes - start(share), each); }
};

}  // namespace oshmem::detail
