// The groups of threads that can make a call together. Every thread of the group makes the call, with the same
// arguments.
#pragma once

#include "oshmem_base.cuh"

namespace oshmem {

// In each group, all() returns whether every thread passed true, and also synchronizes the threads as sync() does.
struct Thread {
    OSHMEM_FN u32 rank() const { return 0; }
    OSHMEM_FN u32 size() const { return 1; }
    OSHMEM_FN void sync() const {}
    OSHMEM_FN bool all(bool mine) const { return mine; }
};

// The last warp of a block may have fewer than 32 threads.
struct Warp {
    OSHMEM_FN u32 rank() const { return detail::thread_in_block() % detail::WARP_LANES; }
    OSHMEM_FN u32 size() const {
        return detail::lesser(detail::threads_in_block() - (detail::thread_in_block() - rank()), detail::WARP_LANES);
    }
    OSHMEM_FN void sync() const { detail::sync_warp(size()); }
    OSHMEM_FN bool all(bool mine) const { return detail::all_in_warp(size(), mine); }
    // This warp's number in the grid.
    OSHMEM_FN u32 index() const {
        u32 per_block = (detail::threads_in_block() + detail::WARP_LANES - 1) / detail::WARP_LANES;
        return detail::block_in_grid() * per_block + detail::thread_in_block() / detail::WARP_LANES;
    }
};

struct Block {
    OSHMEM_FN u32 rank() const { return detail::thread_in_block(); }
    OSHMEM_FN u32 size() const { return detail::threads_in_block(); }
    OSHMEM_FN void sync() const { detail::sync_block(); }
    OSHMEM_FN bool all(bool mine) const { return detail::all_in_block(mine); }
    // This block's number in the grid.
    OSHMEM_FN u32 index() const { return detail::block_in_grid(); }
};

}  // namespace oshmem
