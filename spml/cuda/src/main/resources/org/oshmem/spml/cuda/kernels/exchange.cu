#include "exchange.cuh"

using namespace oshmem;
using namespace oshmem::detail;

// The table of lanes and messages is passed in the kernel's parameter. A larger parameter makes a launch slower, so
// there are two sizes. A table that fits in neither is uploaded to GPU memory first.
template <int WORDS>
struct WithTable {
    Exchange call;
    u64 words[WORDS];
};

#ifndef WITHOUT_FEW
extern "C" __global__ void __launch_bounds__(256, 2) exchange_few(const __grid_constant__ WithTable<56> group) {
    follow_stream();
    exchange(group.call, group.words);
}
#endif

#ifndef WITHOUT_MANY
extern "C" __global__ void __launch_bounds__(256, 2) exchange_many(const __grid_constant__ WithTable<496> group) {
    follow_stream();
    exchange(group.call, group.call.table ? group.call.table : group.words);
}

// Uploads part of a table. A graph captures a kernel's parameter by value, whereas a captured copy would read the
// host's buffer again at each replay.
struct Upload {
    u64* dest;
    u64 count;
    u64 words[496];
};

extern "C" __global__ void upload(const __grid_constant__ Upload piece) {
    follow_stream();
    for (u32 i = thread_in_block(); i < piece.count; i += threads_in_block()) piece.dest[i] = piece.words[i];
}
#endif
