// OSHMEM for Java, inside kernels. Names in oshmem::detail, oshmem::scoll and oshmem::transfer may change.
//
//     extern "C" __global__ void step(oshmem::Shmem shmem, float* y, const float* x, int count) {
//         shmem.world().alltoall(oshmem::Block(), y, x, count);
//     }
#pragma once

#include "oshmem_shmem.cuh"

// The selected components' code.
#include "oshmem_scoll.cuh"
#include "oshmem_transfer.cuh"

#ifdef __CUDACC__
// The first tells the loader that a module uses this header, and the second which layout of the state it expects.
extern "C" {
OSHMEM_MARKER oshmem_header;
OSHMEM_MARKER oshmem_state_1;
}
#endif
