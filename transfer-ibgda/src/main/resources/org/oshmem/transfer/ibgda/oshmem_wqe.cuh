// The work-queue entries of an mlx5 NIC. Their fields are big-endian; inline data are not.
#pragma once

#include "oshmem_base.cuh"

namespace oshmem::detail {

OSHMEM_FN u32 big32(u32 x) { return x << 24 | (x << 8 & 0xff0000) | (x >> 8 & 0xff00) | x >> 24; }
OSHMEM_FN u64 big64(u64 x) { return (u64)big32((u32)x) << 32 | big32((u32)(x >> 32)); }

// Two 32-bit fields in a row.
OSHMEM_FN u64 big_pair(u64 first, u64 second) { return big32((u32)first) | (u64)big32((u32)second) << 32; }

// An address in registered memory, with its local or remote key.
struct Keyed {
    u64 address, key;
};

// The operands of a masked atomic, which changes some bits of a word. An add drops the carry out of each bit that is
// set in mask; a swap replaces the bits that are set in mask.
struct Masked {
    bool adds;
    u64 operand, mask, compare, compare_mask;

    // For a word of 4 or 8 bytes.
    static OSHMEM_FN Masked of(AtomicOp op, u32 width, u64 operand, u64 expected) {
        u64 field = ~0ull >> (64 - 8 * width), value = operand & field;
        switch (op) {
            case FETCH: return {true, 0, 0, 0, 0};
            case ADD: return {true, value, 0, 0, 0};
            case XOR: return {true, value, field, 0, 0};
            case AND: return {false, value, ~value & field, 0, 0};
            case OR: return {false, value, value, 0, 0};
            case SWAP: return {false, value, field, 0, 0};
            default: return {false, value, field, expected & field, field};
        }
    }
};

// A work-queue entry. It is made of segments of 16 bytes, and four of those fill a block of the send queue.
struct Wqe {
    enum Opcode : u32 { NOP = 0x00, WRITE = 0x08, READ = 0x10, MASKED_SWAP = 0x14, MASKED_ADD = 0x15 };
    static constexpr u32 MAX_INLINE_BYTES = 28, WANTS_COMPLETION = 0x08;

    u32 opcode = NOP, modifier = 0, count = 1;
    u128 segments[5];

    static OSHMEM_FN Wqe transfer(Opcode opcode, Keyed remote, Keyed local, u64 bytes) {
        Wqe wqe = to(opcode, remote);
        wqe.add_data(local, bytes);
        return wqe;
    }

    static OSHMEM_COLD Wqe inline_write(Keyed remote, const u8* source, u32 bytes) {
        Wqe wqe = to(WRITE, remote);
        u64 words[4] = {big32(0x80000000u | bytes)};
#pragma unroll 1
        for (u32 i = 0; i < bytes; i++) words[(4 + i) / 8] |= (u64)source[i] << (4 + i) % 8 * 8;
        wqe.add(words[0], words[1]);
        if (bytes > 12) wqe.add(words[2], words[3]);
        return wqe;
    }

    // The word has 4 or 8 bytes. Its old value goes to result.
    static OSHMEM_COLD Wqe atomic(Keyed remote, u32 width, Masked update, Keyed result) {
        Wqe wqe = to(update.adds ? MASKED_ADD : MASKED_SWAP, remote);
        wqe.modifier = width == 4 ? 0x08 : 0x09;
        if (update.adds) {
            width == 4 ? wqe.add(big_pair(update.operand, update.mask), 0) : wqe.add(big64(update.operand), big64(update.mask));
        } else if (width == 4) {
            wqe.add(big_pair(update.operand, update.compare), big_pair(update.mask, update.compare_mask));
        } else {
            wqe.add(big64(update.operand), big64(update.compare));
            wqe.add(big64(update.mask), big64(update.compare_mask));
        }
        wqe.add_data(result, width);
        return wqe;
    }

    // Fills in the control segment. index counts blocks.
    OSHMEM_FN void seal(u64 index, u64 queue_number, bool wants_completion) {
        segments[0] = {big_pair(modifier << 24 | (index & 0xffff) << 8 | opcode, queue_number << 8 | count),
                       big_pair(wants_completion ? WANTS_COMPLETION : 0, 0)};
    }

private:
    static OSHMEM_FN Wqe to(Opcode opcode, Keyed remote) {
        Wqe wqe;
        wqe.opcode = opcode;
        wqe.add(big64(remote.address), big_pair(remote.key, 0));
        return wqe;
    }

    OSHMEM_FN void add(u64 low, u64 high) { segments[count++] = {low, high}; }
    OSHMEM_FN void add_data(Keyed local, u64 bytes) { add(big_pair(bytes, local.key), big64(local.address)); }
};

}  // namespace oshmem::detail
