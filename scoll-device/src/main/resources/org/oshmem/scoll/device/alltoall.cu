#include "alltoall.cuh"

using namespace oshmem;

// __grid_constant__ lets the tables of peers be indexed where they lie, with no copy for each thread.
extern "C" __global__ void __launch_bounds__(256) alltoall_mailbox(const __grid_constant__ Alltoall call) {
    mailbox_alltoall(Block(), call);
}

extern "C" __global__ void __launch_bounds__(512, 2) alltoall_direct(const __grid_constant__ Alltoall call) {
    direct_alltoall(Block(), call);
}
