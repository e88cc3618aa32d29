// Large stream-ordered collectives, which copy straight between the members' arrays. A PE first signals to the others
// that its arrays are ready, and at the end that it is done with theirs. In between, the blocks of the grid work through
// the tiles of the data. This file has the synchronization; stream_moves.cuh and stream_folds.cuh have the work.
#pragma once

#include "stream_call.cuh"

namespace oshmem::detail {

struct DirectCall : StreamCall {
    // What a launch does beside its tiles: TELL signals that this PE is ready. With HEAR_FIRST, every block waits for
    // the peers to be ready before it works. With HEAR_LAST, only the grid's last block does so. FINISH signals done
    // and waits for the peers' done. With LEADS, this launch does the tiles of every member on its GPU, while their
    // streams wait.
    //
    // A small grid does TELL, HEAR_FIRST and FINISH in one launch. A large one would fill the GPU with waiting blocks
    // and keep the peers' kernels from starting, so TELL and HEAR_LAST get a launch of their own before it.
    enum Part : u64 { TELL = 1, HEAR_FIRST = 2, HEAR_LAST = 4, FINISH = 8, LEADS = 16 };

    u64 parts;
    u64 first_block, end_block;  // which blocks of one member's work this launch does
    u64 tiles, tile_bytes;       // tiles in a member's block or share; bytes in a tile
    u64 served_count;
    u8 served[MAX_PES];  // the members whose work this launch does
    u8* dest[MAX_PES];
    const u8* source[MAX_PES];
    // COLLECT, GATHER and SCATTER: where each block starts, in bytes. REDUCE_TO: the root. BROADCAST: whether the root
    // writes its own dest. ALLTOALLV: each member's send counts, then its receive counts.
    u64 extra[2 * MAX_PES];
};

OSHMEM_FN u32 ahead(const DirectCall& call, u32 pe, u32 step) {
    return pe + step < (u32)call.pes ? pe + step : pe + step - (u32)call.pes;
}

OSHMEM_FN DirectFlags& flags_of(const DirectCall& call, u64 pe) { return *(DirectFlags*)call.scratch[pe]; }

// The value of this call's flags: the call's number, above the hash of its arguments. The number is counted in GPU
// memory, so that a graph can replay a launch. With LEADS it is left out, since streams can only write constants.
OSHMEM_FN u64 flag_value(const DirectCall& call) {
    return (call.parts & DirectCall::LEADS ? 0 : (flags_of(call, call.me).calls + 1) << 32) | (u32)call.signature | 1;
}

// Signals to every peer that this PE's source is written (ready), or that it no longer uses their arrays (done); pairs
// with the acquire in hear. On one GPU the fence is needed only if this launch has written to peers: earlier kernels'
// writes are complete, and so are loads whose results have been stored.
template <class Group>
OSHMEM_FN void tell(Group group, const DirectCall& call, bool is_done, bool has_written) {
#pragma unroll 1
    for (u32 step = 1 + group.rank(); step < call.pes; step += group.size()) {
        DirectFlags& theirs = flags_of(call, ahead(call, (u32)call.me, step));
        u64 value = flag_value(call);
        if (call.state->many_gpus || has_written) memory_fence(call.state->many_gpus);
        store_relaxed((is_done ? theirs.done : theirs.ready) + call.me, value);
    }
}

// Waits for every peer's flag; the acquire pairs with the fence in tell. A flag for the same call with other arguments
// is reported, and the wait goes on until the job is aborted.
template <class Group>
OSHMEM_FN bool hear(Group group, const DirectCall& call, const u64* words) {
    bool arrived = true;
#pragma unroll 1
    for (u32 step = 1 + group.rank(); arrived && step < call.pes; step += group.size()) {
        u32 from = ahead(call, (u32)call.me, step);
        u64 expected = flag_value(call);
        arrived = await(*call.state, [&] { return (int)call.world_pes[from]; }, [&] {
            u64 heard = load_acquire(words + from);
            if (heard != expected && heard >> 32 == expected >> 32) report(*call.state, CALLS_DIFFER, call.world_pes[from]);
            return heard == expected;
        });
    }
    return arrived;
}

// The first warp of the last block to finish ends the call.
OSHMEM_FN void finish_direct(const DirectCall& call, bool writes_to_peers) {
    Block().sync();  // every thread has stored what it loaded, so the block has finished reading its tile
    if (Block().rank() >= WARP_LANES) return;
    Warp warp;
    DirectFlags& mine = flags_of(call, call.me);
    bool is_last = blocks_in_grid() == 1, leads = call.parts & DirectCall::LEADS;
    if (warp.rank() == 0 && !is_last) {
        if (writes_to_peers) memory_fence(call.state->many_gpus);  // pairs with the last block's fence in tell
        is_last = count_up(&mine.finished_blocks) == blocks_in_grid() - 1;
    }
    if (warp.all(!is_last)) return;
    if (!leads) {
        tell(warp, call, true, writes_to_peers);
        rejoin(warp, hear(warp, call, mine.done));
    }
#pragma unroll 1
    for (u32 i = warp.rank(); i < call.served_count; i += warp.size()) flags_of(call, call.served[i]).next_tile = 0;
    if (warp.rank() == 0) {
        mine.finished_blocks = 0;
        mine.calls++;
    }
}

// Runs work(member, block) between the synchronizations that call.parts asks for. A grid that has fewer blocks than the
// work takes them in turns. If the work writes to peers, each block of a launch with FINISH makes a fence at its end.
template <class Work>
OSHMEM_FN void run_direct(const DirectCall& call, bool writes_to_peers, Work work) {
    Block block;
    if (call.parts & DirectCall::TELL && block.index() == 0) tell(block, call, false, false);
    if (call.parts & DirectCall::HEAR_FIRST || (call.parts & DirectCall::HEAR_LAST && block.index() == blocks_in_grid() - 1)) {
        rejoin(block, hear(block, call, flags_of(call, call.me).ready));
    }
    u32 each = (u32)call.end_block - (u32)call.first_block, all = each * (u32)call.served_count;
#pragma unroll 1
    for (u32 index = block.index(); index < all; index += blocks_in_grid()) {
        u32 turn = index < each ? 0 : index / each;
        work(call.served[turn], (u32)call.first_block + index - turn * each);
    }
    if (call.parts & DirectCall::FINISH) finish_direct(call, writes_to_peers && all != 0);
}

}  // namespace oshmem::detail
