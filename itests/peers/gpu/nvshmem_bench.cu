// NVSHMEM's side of the GPU comparison. usage: nvshmem_bench PES
// Prints case,bytes,pes,ns_per_op, as oshmem bench --device --csv does. PEs are forked processes on the first GPU.
#include <nvshmem.h>
#include <nvshmemx.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>

#include "gpu_bench.cuh"

__global__ void block_alltoalls(double* dest, const double* source, size_t words, long iterations) {
    for (long i = 0; i < iterations; i++) nvshmemx_double_alltoall_block(NVSHMEM_TEAM_WORLD, dest, source, words);
}

__global__ void warp_reductions(double* dest, const double* source, size_t words, long iterations) {
    for (long i = 0; i < iterations; i++) nvshmemx_double_sum_reduce_warp(NVSHMEM_TEAM_WORLD, dest, source, words);
}

struct Meeting {
    nvshmemx_uniqueid_t id;
    std::atomic<bool> has_id;
};

static void run_pe(Meeting* meeting, int me, int pes) {
    CHECK(cudaSetDevice(0));
    if (me == 0) {
        CHECK(nvshmemx_get_uniqueid(&meeting->id));
        meeting->has_id = true;
    }
    while (!meeting->has_id) usleep(1000);
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    CHECK(nvshmemx_set_attr_uniqueid_args(me, pes, &meeting->id, &attributes));
    CHECK(nvshmemx_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes));
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    // Processes on one GPU take milliseconds for each call.
    long iterations = pes == 1 ? 2000 : 10;

    double barrier = median_nanos(stream, iterations, [&] {
        for (long i = 0; i < iterations; i++) nvshmemx_barrier_all_on_stream(stream);
    });
    if (me == 0) report("barrier", 0, pes, barrier);

    for (size_t bytes : {16, 1 << 10, 16 << 10}) {
        if (pes > 1) break;  // without MPS, NVSHMEM refuses its other collectives to processes that share a GPU
        size_t words = bytes / 8;
        double *dest = (double*)nvshmem_malloc(bytes * pes), *source = (double*)nvshmem_malloc(bytes * pes);
        fill_source(source, words * pes, me);
        auto row = [&](const char* name, bool reduces, auto enqueue) {
            CHECK(cudaMemset(dest, 0, bytes * pes));
            CHECK(cudaDeviceSynchronize());
            nvshmem_barrier_all();
            double nanos = median_nanos(stream, iterations, enqueue);
            verify(name, dest, reduces ? words : words * pes, [&](size_t i) {
                double sum = 0;
                for (int pe = 0; pe < pes; pe++) sum += source_value(pe, i);
                return reduces ? sum : source_value(i / words, me * words + i % words);
            });
            if (me == 0) report(name, bytes, pes, nanos);
        };
        row("reduce", true, [&] {
            for (long i = 0; i < iterations; i++) {
                nvshmemx_double_sum_reduce_on_stream(NVSHMEM_TEAM_WORLD, dest, source, words, stream);
            }
        });
        row("alltoall", false, [&] {
            for (long i = 0; i < iterations; i++) {
                nvshmemx_double_alltoall_on_stream(NVSHMEM_TEAM_WORLD, dest, source, words, stream);
            }
        });
        for (int threads : {32, 128, 512}) {  // the comparison takes the best
            row("block_alltoall", false, [&] { block_alltoalls<<<1, threads, 0, stream>>>(dest, source, words, iterations); });
        }
        row("warp_reduce", true, [&] { warp_reductions<<<1, 32, 0, stream>>>(dest, source, words, iterations); });
        nvshmem_free(source);
        nvshmem_free(dest);
    }
    nvshmem_finalize();
}

int main(int argc, char** argv) {
    int pes = argc == 2 ? atoi(argv[1]) : 0;
    if (pes < 1) return fputs("usage: nvshmem_bench PES\n", stderr), 2;
    auto meeting = (Meeting*)mmap(nullptr, sizeof(Meeting), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int me = 0; me < pes; me++) {
        if (fork() == 0) {
            alarm(60);  // a PE whose peer has died would wait for ever
            run_pe(meeting, me, pes);
            return 0;
        }
    }
    int failed = 0;
    for (int status; wait(&status) > 0;) failed |= status != 0;
    return failed;
}
