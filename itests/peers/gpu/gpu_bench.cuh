// What the GPU peers share: their data, its check, and the clock.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) \
    if (int status = (int)(call)) fprintf(stderr, "%s failed with %d\n", #call, status), exit(1)

inline double source_value(int pe, size_t index) { return (pe + 1) * 1e9 + index; }

inline void fill_source(double* source, size_t words, int me) {
    std::vector<double> values(words);
    for (size_t i = 0; i < words; i++) values[i] = source_value(me, i);
    CHECK(cudaMemcpy(source, values.data(), 8 * words, cudaMemcpyHostToDevice));
}

template <class Expected>
void verify(const char* name, const double* dest, size_t words, Expected expected) {
    std::vector<double> values(words);
    CHECK(cudaMemcpy(values.data(), dest, 8 * words, cudaMemcpyDeviceToHost));
    for (size_t i = 0; i < words; i++) {
        if (values[i] != expected(i)) fprintf(stderr, "%s: WRONG RESULT at element %zu\n", name, i), exit(1);
    }
}

// The median of 7 batches, after 2 to warm up. enqueue() makes all the iterations of one.
template <class Enqueue>
double median_nanos(cudaStream_t stream, long iterations, Enqueue enqueue) {
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    std::vector<float> millis(9);
    for (float& batch : millis) {
        CHECK(cudaEventRecord(start, stream));
        enqueue();
        CHECK(cudaGetLastError());
        CHECK(cudaEventRecord(stop, stream));
        CHECK(cudaEventSynchronize(stop));
        CHECK(cudaEventElapsedTime(&batch, start, stop));
    }
    std::sort(millis.begin() + 2, millis.end());
    return millis[5] * 1e6 / iterations;
}

inline void report(const char* name, size_t bytes, int pes, double nanos) {
    printf("%s,%zu,%d,%.1f\n", name, bytes, pes, nanos);
    fflush(stdout);
}
