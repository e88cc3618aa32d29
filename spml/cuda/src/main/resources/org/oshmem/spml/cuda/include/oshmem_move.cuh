// A collective that only moves data.
#pragma once

#include "oshmem_base.cuh"

namespace oshmem::detail {

// Strides are in bytes.
struct Move {
    enum Kind : u32 { ALLTOALL, FCOLLECT, BROADCAST };

    Kind kind;
    u32 root, width;
    u64 count;
    u8* dest;
    u64 dest_stride;
    const u8* source;
    u64 source_stride;

    OSHMEM_FN u64 bytes() const { return count * width; }
    OSHMEM_FN bool is_contiguous() const { return dest_stride == width && source_stride == width; }
    OSHMEM_FN bool is_sent_by(u32 pe) const { return kind != BROADCAST || pe == root; }
    OSHMEM_FN u64 source_offset(u32 to) const { return kind == ALLTOALL ? to * count * source_stride : 0; }
    OSHMEM_FN u64 dest_offset(u32 from) const { return kind == BROADCAST ? 0 : from * count * dest_stride; }
};

// A large broadcast is cut into a share for each member but the root, which takes its share from the root and passes it
// on to the rest. So every member's links carry the data once. This is the number of a member's share.
OSHMEM_FN u32 share_of_broadcast(u32 pe, u32 root) { return pe < root ? pe : pe - 1; }

}  // namespace oshmem::detail
