// The stream-ordered collectives. They are compiled in parts, side by side; a macro says which part this is.
#include "stream_folds.cuh"
#include "stream_mailbox.cuh"
#include "stream_moves.cuh"

using namespace oshmem::detail;

// As many blocks of 512 threads as a multiprocessor holds. As a launch bound, it makes the compiler use few enough
// registers for that.
constexpr int RESIDENT_BLOCKS = __CUDA_ARCH__ == 700 || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 ? 4 : 2;

// __grid_constant__ lets threads index the parameter's arrays in place. Without it, each thread would get a copy.
#define KERNEL(name, Call, threads, blocks, body)                                                           \
    extern "C" __global__ void __launch_bounds__(threads, blocks) name(const __grid_constant__ Call call) { \
        follow_stream();                                                                                    \
        body(call);                                                                                         \
    }

#ifdef PART_MOVES
KERNEL(mailbox_moves, StreamCall, 512, 1, mailbox_move)
KERNEL(direct_moves, DirectCall, 512, RESIDENT_BLOCKS, direct_move)
KERNEL(direct_strides, DirectCall, 512, RESIDENT_BLOCKS, direct_strided)
KERNEL(direct_variable, DirectCall, 256, 2, direct_alltoallv)
#endif

#ifdef PART_INTEGERS
KERNEL(mailbox_integers, StreamCall, 512, 1, mailbox_fold<Integers>)
KERNEL(direct_integers, DirectCall, 512, 2, direct_fold<Integers>)
#endif

#ifdef PART_FLOATS
KERNEL(mailbox_floats, StreamCall, 512, 1, mailbox_fold<Floats>)
KERNEL(direct_floats, DirectCall, 512, 2, direct_fold<Floats>)
#endif
