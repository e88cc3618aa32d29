// The work of the large stream-ordered collectives that only move data.
#pragma once

#include "oshmem_copy.cuh"
#include "stream_direct.cuh"

namespace oshmem::detail {

// A tile that is read once, and written at the same offset of several members' dests: those of the member first and
// the count - 1 that follow it, except skipped.
struct FanOut {
    const u8* source;
    u64 offset;
    u32 bytes, first, count, skipped = MAX_PES;
};

OSHMEM_FN void fan_out(const DirectCall& call, const FanOut& tile) {
    constexpr u32 IN_FLIGHT = 2;  // more were measured to be no faster
    Block block;
    u8* first_dest = call.dest[tile.first] + tile.offset;
    // The first copy may be in place. The dests are all aligned alike, except that of a root which keeps its source.
    u32 first_step = first_dest == tile.source;
    u8* next_dest = call.dest[ahead(call, tile.first, tile.count > 1)] + tile.offset;
    if (((u64)first_dest | (u64)next_dest | (u64)tile.source | tile.bytes) % 16 == 0) {
#pragma unroll 1
        for (u32 at = 16 * block.rank(), further = 16 * block.size(); at < tile.bytes; at += IN_FLIGHT * further) {
            u128 held[IN_FLIGHT] = {};
#pragma unroll
            for (u32 k = 0; k < IN_FLIGHT; k++) {
                if (at + k * further < tile.bytes) held[k] = load_passing((const u128*)(tile.source + at + k * further));
            }
#pragma unroll 1
            for (u32 step = first_step; step < tile.count; step++) {
                u32 to = ahead(call, tile.first, step);
                if (to == tile.skipped) continue;
                u8* dest = call.dest[to] + tile.offset + at;
#pragma unroll
                for (u32 k = 0; k < IN_FLIGHT; k++) {
                    if (at + k * further < tile.bytes) store_passing((u128*)(dest + k * further), held[k]);
                }
            }
        }
        return;
    }
#pragma unroll 1
    for (u32 step = first_step; step < tile.count; step++) {
        u32 to = ahead(call, tile.first, step);
        if (step == 1) block.sync();  // the other copies are made from the first, which is on this GPU
        if (to == tile.skipped) continue;
        copy_bytes<2>(block.rank(), block.size(), call.dest[to] + tile.offset, step == 0 ? tile.source : first_dest, tile.bytes);
    }
}

// In an all-to-all each member reads its blocks from the others, starting with its own. In a collect it writes its block
// to all. In a gather or a scatter it copies its block to or from the root. In a broadcast each member reads a
// share from the root and writes it to all. Where there are links to spare, the root takes no share, and writes its own
// dest.
OSHMEM_FN void direct_move(const DirectCall& call) {
    u32 kind = (u32)call.kind;
    run_direct(call, kind != StreamCall::ALLTOALL && kind != StreamCall::SCATTER, [&](u32 me, u32 block) {
        u32 pes = (u32)call.pes, root = (u32)call.root_or_op, index = block;
        u64 bytes = call.count * call.width;
        FanOut tile{call.source[me], 0, 0, me, 1};
        if (kind == StreamCall::ALLTOALL) {
            u32 step = index / (u32)call.tiles, from = ahead(call, me, step);
            index -= step * (u32)call.tiles;
            tile.source = call.source[from] + me * bytes;
            tile.offset = from * bytes;
        } else if (kind == StreamCall::BROADCAST) {
            bool root_writes_own = call.extra[0];
            tile.source = call.source[root];
            if (me != root || !root_writes_own) {
                index += (root_writes_own ? share_of_broadcast(me, root) : me) * (u32)call.tiles;
                if (block >= call.tiles) return;
                tile.count = pes;
            }
            if (me != root && (root_writes_own || call.dest[root] == tile.source)) tile.skipped = root;
        } else if (kind == StreamCall::FCOLLECT) {
            tile.offset = me * bytes;
            tile.count = pes;
        } else {
            u64 start = call.extra[me];
            bytes = call.extra[me + 1] - start;
            if (kind == StreamCall::COLLECT) tile.count = pes;
            if (kind == StreamCall::GATHER) tile.first = root;
            kind == StreamCall::SCATTER ? (void)(tile.source = call.source[root] + start) : (void)(tile.offset = start);
        }
        u64 at = (u64)index * (u32)call.tile_bytes;
        if (at >= bytes) return;
        tile.source += at;
        tile.offset += at;
        tile.bytes = (u32)lesser(bytes - at, call.tile_bytes);
        fan_out(call, tile);
    });
}

// An all-to-all whose elements are not contiguous.
OSHMEM_FN void direct_strided(const DirectCall& call) {
    run_direct(call, false, [&](u32 me, u32 index) {
        u32 step = index / (u32)call.tiles, from = ahead(call, me, step), elements = (u32)call.tile_bytes / (u32)call.width;
        u64 first = (u64)(index - step * (u32)call.tiles) * elements;
        if (first >= call.count) return;
        copy_elements<2>(Block().rank(), Block().size(), call.dest[me] + (from * call.count + first) * call.dest_stride, call.dest_stride,
                         call.source[from] + (me * call.count + first) * call.source_stride, call.source_stride, call.width,
                         lesser(call.count - first, elements));
    });
}

// An alltoallv's counts are in GPU memory, so the host cannot divide the work. Each block works out this plan for
// itself, and then claims tiles from a shared counter until none is left.
struct VariablePlan {
    u64 source_start[MAX_PES], bytes[MAX_PES], dest_start[MAX_PES];
    // Indexed by the distance from this member, so that the members do not all read from the same peer at once.
    u64 end_tile[MAX_PES];
    u64 claimed[2];
};

OSHMEM_FN void make_plan(const DirectCall& call, u32 me, VariablePlan& plan, u32 tile_bytes) {
    Block block;
    u32 pes = (u32)call.pes;
    u64 dest_length = call.dest_stride, source_length = call.source_stride;
    bool valid = true;
    for (u32 from = block.rank(); from < pes; from += block.size()) {
        const u64* counts = (const u64*)call.extra[from];
        u64 start = 0, largest = 0;
        for (u32 to = 0; to <= me; to++) {
            u64 count = counts[to];
            largest = count > largest ? count : largest;
            start += count;
        }
        valid &= largest <= source_length && start <= source_length;
        if (!valid) report(*call.state, BAD_COUNTS, call.world_pes[from], source_length);
        plan.bytes[from] = counts[me] * call.width;
        plan.source_start[from] = (start - counts[me]) * call.width;
    }
    rejoin(block, valid);
    if (block.rank() == 0) {
        u64 total = 0, tiles = 0;
        for (u32 from = 0; from < pes; from++) {
            plan.dest_start[from] = total;
            total += plan.bytes[from];
            plan.end_tile[from] = tiles += (plan.bytes[ahead(call, me, from)] + tile_bytes - 1) / tile_bytes;
        }
        valid = total <= dest_length * call.width;
        if (!valid) report(*call.state, DEST_TOO_SHORT, call.world_pes[me], total / call.width, dest_length);
    }
    rejoin(block, valid);
}

OSHMEM_FN void direct_alltoallv(const DirectCall& call) {
    run_direct(call, false, [&](u32 me, u32 index) {
        constexpr int ACCESSES = 8;
        Block block;
        VariablePlan& plan = shared_by_block<VariablePlan>();
        u32 tile_bytes = ACCESSES * 16 * block.size();
        block.sync();  // this block may have served another member, whose plan some thread is still reading
        make_plan(call, me, plan, tile_bytes);
        for (u32 from = block.rank(); index == 0 && from < call.pes; from += block.size()) {
            ((u64*)call.extra[MAX_PES + me])[from] = plan.bytes[from] / call.width;
        }
        u64* next_tile = &flags_of(call, me).next_tile;
        u64 tiles = plan.end_tile[call.pes - 1];
        // Streaming accesses leave the flags in the cache, which saves a fixed time, but they slow a long copy by a
        // percent or two.
        bool passing = tiles * tile_bytes * call.pes <= 128 << 20;
        u32 step = 0;
        for (u64 tile = index, turn = 0; tile < tiles; turn ^= 1) {
            u64 claimed = block.rank() == 0 ? count_up(next_tile) : 0;
            while (tile >= plan.end_tile[step]) step++;
            u32 from = ahead(call, me, step);
            u64 at = (tile - (step == 0 ? 0 : plan.end_tile[step - 1])) * tile_bytes;
            u8* dest = call.dest[me] + plan.dest_start[from] + at;
            const u8* source = call.source[from] + plan.source_start[from] + at;
            u64 bytes = lesser(plan.bytes[from] - at, tile_bytes);
            passing ? copy_tile<ACCESSES>(block.rank(), block.size(), dest, source, bytes, true)
                    : copy_tile<ACCESSES>(block.rank(), block.size(), dest, source, bytes, false);
            if (block.rank() == 0) plan.claimed[turn] = claimed;
            block.sync();
            tile = call.end_block + plan.claimed[turn];
        }
    });
}

}  // namespace oshmem::detail
