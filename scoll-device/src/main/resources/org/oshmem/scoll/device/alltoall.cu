#include "alltoall.cuh"

using namespace oshmem;

// Enough blocks to fill a multiprocessor, which keeps the registers of each few.
constexpr int RESIDENT_BLOCKS = __CUDA_ARCH__ == 700 || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 ? 4 : 2;

// __grid_constant__ lets the tables of peers be indexed where they lie, with no copy for each thread.
extern "C" __global__ void __launch_bounds__(256) alltoall_mailbox(const __grid_constant__ Alltoall call) {
    follow_stream();
    mailbox_alltoall(Block(), call);
}

extern "C" __global__ void __launch_bounds__(512, RESIDENT_BLOCKS) alltoall_direct(const __grid_constant__ Alltoall call) {
    follow_stream();
    direct_alltoall(Block(), call);
}
