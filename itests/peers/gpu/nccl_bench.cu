// NCCL's side of the GPU comparison, on one rank, since it refuses two on one GPU. Its reduction on one rank is only a
// copy, so that is left out. Prints case,bytes,pes,ns_per_op, as oshmem bench --device --csv does.
#include <nccl.h>

#include "gpu_bench.cuh"

int main() {
    int device = 0;
    ncclComm_t ranks;
    CHECK(ncclCommInitAll(&ranks, 1, &device));
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (size_t bytes : {16, 1 << 10, 16 << 10, 16 << 20}) {
        size_t words = bytes / 8;
        long iterations = bytes < 1 << 20 ? 2000 : 200;
        double *dest, *source;
        CHECK(cudaMalloc(&dest, bytes));
        CHECK(cudaMalloc(&source, bytes));
        CHECK(cudaMemset(dest, 0, bytes));
        fill_source(source, words, 0);
        CHECK(cudaDeviceSynchronize());
        double nanos = median_nanos(stream, iterations, [&] {
            for (long i = 0; i < iterations; i++) {
                CHECK(ncclGroupStart());
                CHECK(ncclSend(source, words, ncclDouble, 0, ranks, stream));
                CHECK(ncclRecv(dest, words, ncclDouble, 0, ranks, stream));
                CHECK(ncclGroupEnd());
            }
        });
        verify("exchange", dest, words, [](size_t i) { return source_value(0, i); });
        report("exchange", bytes, 1, nanos);
        CHECK(cudaFree(source));
        CHECK(cudaFree(dest));
    }
    CHECK(ncclCommDestroy(ranks));
}
