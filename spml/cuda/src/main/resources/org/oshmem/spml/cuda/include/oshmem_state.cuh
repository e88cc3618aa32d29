// What the host tells kernels about a PE and its teams. Java fills these structs field by field.
#pragma once

#include "oshmem_base.cuh"

namespace oshmem::detail {

// In pinned host memory; KernelWatch.java is the other side. Kernels read abort and write the rest.
struct Watch {
    u64 abort;
    u64 stuck;  // milliseconds << 32 | awaited PE + 2
    u64 fault;
    u64 details[3];
};

// One part of the symmetric heap. A free slot has size 0.
struct HeapRegion {
    u8* base;
    u64 size;
    u8* const* peers;  // by world PE; null where it is not mapped
    u64 id;
};

constexpr u32 MAX_REGIONS = 2048, HINTS = 4096;

struct State {
    u64 version;
    u64 me, pes;
    u64 many_gpus;
    u64 all_mapped;
    Watch* watch;
    void* transfer;  // the transfer component's own
    u64 region_count;
    mutable u64 faults;
    HeapRegion regions[MAX_REGIONS];  // a region has the same slot on every PE
    mutable u16 hints[HINTS];         // the slot last found for an address, by its 2 MiB page
};

struct Member {
    u8* scratch;  // null where it is not mapped
    u64 world_pe;
};

// In memory it is followed by one Member for each of the team's PEs.
struct TeamState {
    const State* state;
    u64 me, pes;
    u64 all_mapped;
    u8* scratch;  // the scoll component gives this and tuning their meaning
    u64 scratch_region, scratch_offset;
    u64 tuning[5];

    OSHMEM_FN const Member& member(u32 pe) const { return ((const Member*)(this + 1))[pe]; }
};

// A place in symmetric memory, in the form that a transfer takes. region is the id that the region has on this PE.
struct Remote {
    u32 region;
    int world_pe;
    u64 offset;
};

// Where an operation goes: to the address mapped or, if that is null, through the transfer to remote.
struct Target {
    u8* mapped;
    Remote remote;

    OSHMEM_FN Target operator+(u64 bytes) const {
        return {mapped ? mapped + bytes : nullptr, {remote.region, remote.world_pe, remote.offset + bytes}};
    }
};

}  // namespace oshmem::detail
