// usage: nccl_hosts BYTES...
// NCCL called directly, between two processes on the first GPU that it takes for two hosts. Prints
// case,bytes,pes,ns_per_op, as oshmem bench --device --csv does.
#include <nccl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>

#include "gpu_bench.cuh"

static int to_other;

template <class T>
T swap_with_other(T mine) {
    T theirs;
    CHECK(write(to_other, &mine, sizeof mine) != sizeof mine);
    CHECK(read(to_other, &theirs, sizeof theirs) != sizeof theirs);
    return theirs;
}

// As oshmem bench does it: the median of 7 batches of at least 10 ms, each from a barrier until both streams are idle.
template <class Call>
double nanos_per_call(cudaStream_t stream, Call call) {
    long iterations = 1;
    auto batch = [&] {
        swap_with_other(0);
        auto start = std::chrono::steady_clock::now();
        for (long i = 0; i < iterations; i++) call();
        CHECK(cudaStreamSynchronize(stream));
        double nanos = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
        return std::max(nanos, swap_with_other(nanos));
    };
    batch();  // connects
    for (double spent = 0; spent < 200e6;) {
        double nanos = batch();
        spent += nanos;
        iterations *= nanos < 10e6 ? 2 : 1;
    }
    std::vector<double> times(7);
    std::generate(times.begin(), times.end(), batch);
    std::sort(times.begin(), times.end());
    return times[3] / iterations;
}

int main(int count, char** arguments) {
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
    int me = fork() == 0;  // before CUDA starts, which does not survive a fork
    to_other = ends[me];
    close(ends[1 - me]);
    setenv("NCCL_HOSTID", me ? "second" : "first", 1);
    ncclUniqueId id = {};
    if (me == 0) CHECK(ncclGetUniqueId(&id));
    ncclUniqueId theirs = swap_with_other(id);
    if (me == 1) id = theirs;
    ncclComm_t ranks;
    CHECK(ncclCommInitRank(&ranks, 2, id, me));
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int argument = 1; argument < count; argument++) {
        size_t bytes = atol(arguments[argument]), words = bytes / 8;
        double *dest, *source;
        CHECK(cudaMalloc(&dest, 2 * bytes));
        CHECK(cudaMalloc(&source, 2 * bytes));
        fill_source(source, 2 * words, me);
        auto measure = [&](const char* name, size_t checked, auto call, auto expected) {
            CHECK(cudaMemset(dest, 0, 2 * bytes));
            CHECK(cudaDeviceSynchronize());
            double nanos = nanos_per_call(stream, call);
            verify(name, dest, checked, expected);
            if (me == 0) report(name, bytes, 2, nanos);
        };
        measure("reduce", words, [&] { CHECK(ncclAllReduce(source, dest, words, ncclDouble, ncclSum, ranks, stream)); },
                [](size_t i) { return source_value(0, i) + source_value(1, i); });
        measure("exchange", 2 * words, [&] {
            CHECK(ncclGroupStart());
            for (int peer = 0; peer < 2; peer++) {
                CHECK(ncclSend(source + peer * words, words, ncclDouble, peer, ranks, stream));
                CHECK(ncclRecv(dest + peer * words, words, ncclDouble, peer, ranks, stream));
            }
            CHECK(ncclGroupEnd());
        }, [&](size_t i) { return source_value(i / words, me * words + i % words); });
        CHECK(cudaFree(source));
        CHECK(cudaFree(dest));
    }
    CHECK(ncclCommDestroy(ranks));
    int other = 0;
    if (me == 0) wait(&other);
    return other != 0;
}
