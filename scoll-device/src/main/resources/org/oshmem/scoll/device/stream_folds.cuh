// The work of the large stream-ordered reductions and scans.
#pragma once

#include "stream_direct.cuh"

namespace oshmem::detail {

// A tile of a reduction: where it starts in every source and in the receivers' dests.
struct FoldTile {
    u64 source_offset, dest_offset;
    u32 bytes, first_receiver, receivers;
};

// The usual case, a sum of aligned cells, with few instructions and four loads in flight. Returns how many cells it has
// done.
template <class T>
OSHMEM_FN u32 sum_whole_cells(const DirectCall& call, const FoldTile& tile) {
    u32 pes = (u32)call.pes, further = CELL_BYTES * Block().size(), bytes = tile.bytes & -CELL_BYTES;
#pragma unroll 1
    for (u32 at = CELL_BYTES * Block().rank(); at < bytes; at += 2 * further) {
        bool has_second = at + further < bytes;
        Fold<Sum, T> sums[2] = {Fold<Sum, T>({}), Fold<Sum, T>({})};
#pragma unroll 1
        for (u32 pe = 0; pe < pes; pe += 2) {
            u128 cells[2][2] = {};
#pragma unroll
            for (u32 k = 0; k < 2 && pe + k < pes; k++) {
                const u8* from = call.source[pe + k] + tile.source_offset + at;
                cells[k][0] = load_passing((const u128*)from);
                if (has_second) cells[k][1] = load_passing((const u128*)(from + further));
            }
#pragma unroll
            for (u32 k = 0; k < 2 && pe + k < pes; k++) {
                sums[0].add(cells[k][0]);
                sums[1].add(cells[k][1]);
            }
        }
        u128 results[2] = {sums[0].result(), sums[1].result()};
#pragma unroll 1
        for (u32 step = 0; step < tile.receivers; step++) {
            u8* to = call.dest[ahead(call, tile.first_receiver, step)] + tile.dest_offset + at;
            store_passing((u128*)to, results[0]);
            if (has_second) store_passing((u128*)(to + further), results[1]);
        }
    }
    return bytes / CELL_BYTES;
}

// A thread's operands, in the order in which it adds them: one cell from each member, and then its next cell. They are
// loaded several at a time, to keep the memory busy whatever the size of the team. The caller then has just one place
// where it adds, which keeps the kernels quick to compile.
class Operands {
public:
    // Only the first whole_cells can be loaded in one access each.
    OSHMEM_FN Operands(const DirectCall& call, u64 offset, Packed tile, u32 whole_cells)
        : call_(call), offset_(offset), tile_(tile), whole_cells_(whole_cells) {}

    OSHMEM_FN u128 take(u32 pe, u32 cell) {
        if (cell >= whole_cells_) return tile_.load(call_.source[pe] + offset_, cell);
        if (taken_++ % IN_FLIGHT == 0) {
#pragma unroll
            for (u32 k = 0; k < IN_FLIGHT; k++) {
                if (cell < whole_cells_) held_[k] = load_passing((const u128*)(call_.source[pe] + offset_) + cell);
                if (++pe == (u32)call_.pes) pe = 0, cell += Block().size();
            }
        }
        u128 first = held_[0];
#pragma unroll
        for (u32 k = 1; k < IN_FLIGHT; k++) held_[k - 1] = held_[k];
        return first;
    }

private:
    static constexpr u32 IN_FLIGHT = 4;

    const DirectCall& call_;
    const u64 offset_;
    const Packed tile_;
    const u32 whole_cells_;
    u32 taken_ = 0;
    u128 held_[IN_FLIGHT] = {};
};

// Any operation or scan, from that cell on. In a scan each member gets the result so far.
template <class T>
OSHMEM_FN void fold_cells(const DirectCall& call, const FoldTile& tile, u32 first_cell, bool is_aligned) {
    Packed packed{Fold<AnyOp, T>::ELEMENT_BYTES, Fold<AnyOp, T>::ELEMENT_BYTES, tile.bytes};
    Operands operands(call, tile.source_offset, packed, is_aligned ? tile.bytes / CELL_BYTES : 0);
    u32 pes = (u32)call.pes, kind = (u32)call.kind;
    bool scans = kind >= StreamCall::INSCAN;
#pragma unroll 1
    for (u32 cell = first_cell + Block().rank(); cell * CELL_BYTES < tile.bytes; cell += Block().size()) {
        Fold<AnyOp, T> fold({(u32)call.root_or_op});
        u128 before = {0, 0};
#pragma unroll 1
        for (u32 pe = 0; pe < pes; pe++) {
            fold.add(operands.take(pe, cell));
            if (!scans && pe + 1 < pes) continue;
            u128 after = fold.result(), result = kind == StreamCall::EXSCAN ? before : after;
            before = after;
#pragma unroll 1
            for (u32 step = 0; step < tile.receivers; step++) {
                packed.store(call.dest[scans ? pe : ahead(call, tile.first_receiver, step)] + tile.dest_offset, cell, result);
            }
        }
    }
}

// Each member reduces a share of the tiles, and writes the results to all, or to the root. A
// cell is read and written by the same thread, so dest may be source. In a reduce-scatter each member reduces its own
// block.
template <class Types>
OSHMEM_FN void direct_fold(const DirectCall& call) {
    u32 kind = (u32)call.kind, pes = (u32)call.pes;
    bool scatters = kind == StreamCall::REDUCE_SCATTER;
    run_direct(call, !scatters, [&](u32 me, u32 index) {
        u64 bytes = call.count * (u32)call.width, at = (u64)(scatters ? index : index + me * (u32)call.tiles) * (u32)call.tile_bytes;
        if (at >= bytes) return;
        FoldTile tile{at + (scatters ? me * bytes : 0), at, (u32)lesser(bytes - at, call.tile_bytes),
                      kind == StreamCall::REDUCE_TO ? (u32)call.extra[0] : me, kind == StreamCall::REDUCE ? pes : 1};
        // The arrays are symmetric, so they are aligned alike on every member.
        bool is_aligned = (u64)(call.source[0] + tile.source_offset) % 16 == 0;
        bool is_usual = is_aligned && (u64)call.dest[0] % 16 == 0 && (u32)call.root_or_op == AnyOp::SUM && kind < StreamCall::INSCAN;
        Types::select(call, [&](auto type) {
            using T = typename decltype(type)::type;
            u32 done = 0;
            // Two cells of bytes, widened, would not fit in the registers.
            if constexpr (sizeof(T) > 1) done = is_usual ? sum_whole_cells<T>(call, tile) : 0;
            if (done * CELL_BYTES < tile.bytes) fold_cells<T>(call, tile, done, is_aligned);
        });
    });
}

}  // namespace oshmem::detail
