// A layer over simulated_cuda.cpp, for libraries other than ours. That driver's graphs are empty, since our library can
// replay its own steps. Here a graph that holds another library's work is real. Plain CUDA C++ compiles too.
#pragma once

#include <dlfcn.h>

#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "simulated_kernel.h"

#define BELOW(name) ((decltype(&name))dlsym(RTLD_NEXT, #name))

namespace {

struct Launch {
    unsigned grid[3], block[3], shared_bytes;
    void* stream;
};

struct Graph {
    std::vector<std::function<int(void* stream)>> steps;
    std::vector<std::shared_ptr<void>> held;  // other libraries' objects, which live as long as it and its copies
};

std::mutex& capturing = *new std::mutex();
std::map<void*, Graph*>& captures = *new std::map<void*, Graph*>();

Graph* capture_of(void* stream) {
    std::lock_guard lock(capturing);
    return captures[stream];
}

// For kernels that never wait for each other's threads, which can then run one after the other.
const char* const PLAIN_CUDA = R"(
#if __has_include("simulated_kernel.h")
#define __global__
#define __device__
struct { unsigned x; } thread_local blockIdx, threadIdx, gridDim, blockDim;
namespace oshmem::detail {
void launch(unsigned blocks, unsigned threads, auto kernel) {
    gridDim.x = blocks, blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) {
        for (threadIdx.x = 0; threadIdx.x < threads; threadIdx.x++) kernel();
    }
}
}
#endif
)";

}  // namespace

extern "C" {

int cuStreamBeginCapture_v2(void* stream, int mode) {
    std::lock_guard lock(capturing);
    captures[stream] = new Graph();
    return BELOW(cuStreamBeginCapture_v2)(stream, mode);
}

int cuStreamEndCapture(void* stream, Graph** graph) {
    std::lock_guard lock(capturing);
    int status = BELOW(cuStreamEndCapture)(stream, graph);
    return *graph = std::exchange(captures[stream], nullptr), status;
}

int cuGraphInstantiateWithFlags(Graph** made, Graph* graph) { return *made = graph->held.empty() ? nullptr : new Graph(*graph), 0; }
int cuGraphDestroy(Graph* graph) { return delete graph, 0; }
int cuGraphExecDestroy(Graph* graph) { return delete graph, 0; }

int cuGraphLaunch(Graph* graph, void* stream) {
    for (auto& step : graph->steps) {
        if (int status = step(stream)) return status;
    }
    return 0;
}

int cuMemcpyAsync(void* to, void* from, size_t bytes, void* stream) {
    static auto below = BELOW(cuMemcpyAsync);
    if (Graph* graph = capture_of(stream)) graph->steps.push_back([=](void* on) { return below(to, from, bytes, on); });
    return below(to, from, bytes, stream);
}

int cuStreamBatchMemOp_v2(void* stream, int count, const char* operations) {
    constexpr int OPERATION_BYTES = 48;
    static auto below = BELOW(cuStreamBatchMemOp_v2);
    if (Graph* graph = capture_of(stream)) {
        std::string kept(operations, count * OPERATION_BYTES);
        graph->steps.push_back([=](void* on) { return below(on, count, kept.data()); });
    }
    return below(stream, count, operations);
}

int cuLaunchKernelEx(const Launch* launch, const SimulatedKernel* kernel, const char** arguments) {
    static auto below = BELOW(cuLaunchKernelEx);
    if (Graph* graph = capture_of(launch->stream)) {
        std::vector<std::string> kept;
        for (size_t i = 0; i < kernel->sizes.size(); i++) kept.emplace_back(arguments[i], kernel->sizes[i]);
        graph->steps.push_back([kernel, kept, again = *launch](void* on) mutable {
            std::vector<const char*> pointers;
            for (auto& argument : kept) pointers.push_back(argument.data());
            again.stream = on;
            return below(&again, kernel, pointers.data());
        });
    }
    return below(launch, kernel, arguments);
}

int nvrtcCreateProgram(void** made, const char* source, const char* name, int count, const char** texts, const char** names) {
    std::string whole = std::string(count == 0 ? PLAIN_CUDA : "") + source;
    return BELOW(nvrtcCreateProgram)(made, whole.c_str(), name, count, texts, names);
}

}
