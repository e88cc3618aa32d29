// As much of CUDA's driver and NVRTC as users' kernels need, on host memory and host threads, with g++ as the compiler.
// Of the library's own kernels it has the fill and the strided copy, and on request all the others. Its graphs are
// empty, so the library replays them step by step.
//
// SIMULATED_EDIT is OLD|NEW, and changes the headers. SIMULATED_CUDA may hold:
//   collectives              compile the library's own kernels too
//   no_registers, unordered  the GPU cannot map a device's registers; it sees a NIC's writes out of order
//   full                     no GPU memory is left
//   crowded                  the GPU refuses another context
//   gpus=N                   the process sees so many GPUs; NVML knows of more
//   linked=N, atomic=N       GPUs have peer access, or native atomics, only within consecutive groups of N
//   mps                      the process is a client of MPS
//   ipc                      handles of other processes open, though nothing lies behind them
//   driver=V, nvrtc=V        versions, such as 12020
//   arch=N                   the GPUs' compute capability; the compiler knows those from 75 to 90
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <regex>
#include <set>
#include <thread>

#include "simulated_kernel.h"

namespace {

constexpr int INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, NO_PEER_ACCESS = 217,
              NOT_FOUND = 500, NOT_READY = 600, ALREADY_REGISTERED = 712, NOT_SUPPORTED = 801;
using u64 = unsigned long long;

bool is_set(const char* option) { return getenv("SIMULATED_CUDA") && strstr(getenv("SIMULATED_CUDA"), option); }

int number(std::string option, int otherwise) {
    const char* at = strstr(getenv("SIMULATED_CUDA") ?: "", (option += '=').c_str());
    return at ? atoi(at + option.size()) : otherwise;
}

bool are_grouped(const char* option, int one, int other) { return one / number(option, 64) == other / number(option, 64); }

// A word is written once and whole, as on a GPU. memcpy may write it twice.
void copy(void* to, const void* from, u64 bytes) {
    auto as = [&]<class Word>(Word word) {
        if (bytes != sizeof word || ((u64)to | (u64)from) % sizeof word != 0) return false;
        __atomic_store_n((Word*)to, __atomic_load_n((const Word*)from, __ATOMIC_ACQUIRE), __ATOMIC_RELEASE);
        return true;
    };
    if (!as(u64()) && !as(int()) && !as(short())) memmove(to, from, bytes);
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

struct Stream {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::function<void()>> work;
    std::atomic<u64> enqueued, finished;
    bool capturing = false, has_thread = false;

    int add(std::function<void()> task, bool is_quick) {
        std::lock_guard lock(mutex);
        if (capturing) return 0;
        if (is_quick && enqueued == finished) return task(), 0;
        if (!std::exchange(has_thread, true)) std::thread([this] { run(); }).detach();
        enqueued++;
        work.push_back(task);
        changed.notify_one();
        return 0;
    }

    void run() {
        for (;; finished++) {
            std::unique_lock lock(mutex);
            changed.wait(lock, [&] { return !work.empty(); });
            auto task = work.front();
            work.pop_front();
            lock.unlock();
            task();
        }
    }
};

struct Event {
    Stream* stream;
    u64 count;
    bool has_passed() const { return !stream || stream->finished >= count; }
};

struct WordOperation {
    static constexpr int WAIT = 4;
    int kind;
    std::atomic<long>* word;
    long value, unused[3];
};

struct Launch {
    unsigned grid[3], block[3], shared_bytes;
    Stream* stream;
};

struct Program {
    std::string source, name, output, log;
    std::map<std::string, std::string> headers;
};

const std::string BUILT_IN = ".version of the library's own";

const SimulatedKernel FILL{"fill", {32}, [](unsigned, unsigned, void** all) {
    auto [dest, width, bits, count] = *(std::array<u64, 4>*)all[0];
    for (u64 i = 0; i < count; i++) memcpy((char*)dest + i * width, &bits, width);
}};

const SimulatedKernel COPY_BLOCKS{"copy_blocks", {48}, [](unsigned, unsigned, void** all) {
    auto [dest, dest_stride, source, source_stride, bytes, blocks] = *(std::array<u64, 6>*)all[0];
    for (u64 i = 0; i < blocks; i++) memcpy((char*)dest + i * dest_stride, (char*)source + i * source_stride, bytes);
}};

const SimulatedKernel ABSENT{"absent", {}, nullptr};

std::vector<SimulatedKernel>& kernels_of(void* module) { return *(std::vector<SimulatedKernel>*)dlsym(module, "simulated_kernels"); }

// Each is a thread of the host, so the library's own kernels get as few as they can work with. A warp here has 4.
unsigned threads_for(std::string_view kernel, unsigned asked) {
    for (auto any_number : {"direct_", "mailbox_", "fold_", "put_signal", "upload", "oshmem_move"}) {
        if (kernel.starts_with(any_number)) return 2;
    }
    return kernel.starts_with("exchange_few") || kernel.starts_with("exchange_many") ? asked / 8 : asked;
}

std::string contents(const std::filesystem::path& file) {
    std::ifstream in(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), {}};
}

int allocate(void** made, u64 bytes) {
    *made = aligned_alloc(4096, (bytes + 4095) / 4096 * 4096);
    memset(*made, 0xA5, bytes);
    return 0;
}

// A real driver frees memory only when the kernels that were launched have ended.
struct Frees {
    std::mutex mutex;
    int kernels = 0;
    std::vector<void*> deferred;

    int add(void* memory) {
        std::lock_guard lock(mutex);
        kernels == 0 ? free(memory) : deferred.push_back(memory);
        return 0;
    }

    void count_kernels(int change) {
        std::lock_guard lock(mutex);
        if ((kernels += change) != 0) return;
        for (void* memory : std::exchange(deferred, {})) free(memory);
    }
};

Frees& frees = *new Frees();  // never destroyed: a stream's thread may outlast main

std::mutex allocating;
std::map<u64, u64> device_sizes;  // by address

std::mutex registering;
std::map<void*, u64> registered;  // sizes by address

}  // namespace

#define DOES_NOTHING(name) int name() { return 0; }
#define IS_LACKING(name) int name() { return NOT_SUPPORTED; }

extern "C" {

DOES_NOTHING(cuInit) DOES_NOTHING(cuCtxSetCurrent) DOES_NOTHING(cuCtxSetLimit) DOES_NOTHING(cuFuncLoad) DOES_NOTHING(cuFuncSetAttribute)
DOES_NOTHING(cuGraphLaunch) DOES_NOTHING(cuGraphDestroy) DOES_NOTHING(cuGraphExecDestroy) DOES_NOTHING(cuModuleUnload)
DOES_NOTHING(cuEventDestroy_v2) DOES_NOTHING(cuMemGetInfo_v2) DOES_NOTHING(cuCtxGetLimit)
DOES_NOTHING(cuGraphInstantiateWithFlags) DOES_NOTHING(cuCtxEnablePeerAccess) DOES_NOTHING(cuIpcCloseMemHandle)
DOES_NOTHING(cuGraphGetNodes) DOES_NOTHING(cuGraphUpload) DOES_NOTHING(cuModuleGetGlobal_v2)
IS_LACKING(cuStreamGetCtx) IS_LACKING(cuGetErrorName) IS_LACKING(cuGetErrorString)

int cuDevicePrimaryCtxRetain() { return is_set("crowded") ? OUT_OF_MEMORY : 0; }
int cuCtxGetCurrent() { return 3; }  // not initialised
int cuDriverGetVersion(int* version) { return *version = number("driver", 13000), 0; }
int cuDeviceGetCount(int* count) { return *count = number("gpus", 1), 0; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char* name) { return strcpy(name, "simulated GPU"), 0; }
int cuDeviceGetUuid_v2(char* uuid, int device) { return uuid[0] = device, 0; }
int cuDeviceGetPCIBusId(char* address, int size, int device) { return snprintf(address, size, "0000:%02x:00.0", device), 0; }

int cuDeviceGetAttribute(int* value, int which) {
    switch (which) {
        case 16: return *value = 16, 0;
        case 75: return *value = number("arch", 80) / 10, 0;
        case 76: return *value = number("arch", 80) % 10, 0;
        case 118: return *value = is_set("unordered") ? 0 : 100, 0;
        case 133: return *value = is_set("mps"), number("driver", 13000) < 12030 ? INVALID_VALUE : 0;
        default: return *value = 0, 0;
    }
}

int cuDeviceGetP2PAttribute(int* value, int which, int from, int to) {
    return *value = are_grouped(which == 2 ? "linked" : "atomic", from, to), 0;
}

struct IpcHandle {
    long process, unused[7];
};

int cuIpcGetMemHandle(IpcHandle* handle) { return handle->process = getpid(), 0; }

int cuIpcOpenMemHandle_v2(u64* address, IpcHandle handle) {
    return *address = 1ull << 60, handle.process == getpid() ? INVALID_CONTEXT : is_set("ipc") ? 0 : NO_PEER_ACCESS;
}

// NVML, where this library is also installed as libnvidia-ml.so.1.
DOES_NOTHING(nvmlInit_v2) DOES_NOTHING(nvmlShutdown)
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, long* device) { return sscanf(address, "0000:%lx", device) != 1; }
int nvmlDeviceGetP2PStatus(long from, long to, int what, int* status) { return *status = what == 3 && are_grouped("atomic", from, to) ? 0 : 5, 0; }

int cuMemAlloc_v2(void** made, u64 bytes) {
    if (is_set("full")) return OUT_OF_MEMORY;
    std::lock_guard lock(allocating);
    allocate(made, bytes);
    return device_sizes[(u64)*made] = bytes, 0;
}

int cuMemFree_v2(void* memory) {
    std::lock_guard lock(allocating);
    return device_sizes.erase((u64)memory), frees.add(memory);
}

// The memory's type, its device, and its allocation's start and size.
int cuPointerGetAttribute(u64* value, int which, u64 address) {
    std::lock_guard lock(allocating);
    auto next = device_sizes.upper_bound(address);
    if (next == device_sizes.begin()) return INVALID_VALUE;
    auto [start, size] = *--next;
    if (address >= start + size) return INVALID_VALUE;
    return *value = which == 2 ? 2 : which == 11 ? start : which == 12 ? size : 0, 0;
}

int cuMemHostAlloc(void** made, u64 bytes) { return allocate(made, bytes); }
int cuMemFreeHost(void* memory) { return frees.add(memory); }
int cuMemHostGetDevicePointer_v2(void** on_device, void* memory) { return *on_device = memory, 0; }

int cuMemHostRegister_v2(void* memory, u64 bytes, int flags) {
    std::lock_guard lock(registering);
    if (flags & 4 && is_set("no_registers")) return NOT_SUPPORTED;
    return registered.emplace(memory, bytes).second ? 0 : ALREADY_REGISTERED;
}

int cuMemHostGetFlags(unsigned*, char* address) {
    std::lock_guard lock(registering);
    auto holds = [&](auto& range) { return u64(address - (char*)range.first) < range.second; };
    return std::ranges::any_of(registered, holds) ? 0 : INVALID_VALUE;
}

int cuMemHostUnregister(void* memory) {
    std::lock_guard lock(registering);
    return registered.erase(memory) ? 0 : INVALID_VALUE;
}

int cuStreamCreate(Stream** made) { return *made = new Stream(), 0; }
int cuStreamQuery(Stream* stream) { return stream->finished == stream->enqueued ? 0 : NOT_READY; }
int cuStreamIsCapturing(Stream* stream, int* status) { return *status = stream->capturing, 0; }
int cuStreamBeginCapture_v2(Stream* stream) { return stream->capturing = true, 0; }
int cuStreamEndCapture(Stream* stream, u64* graph) { return stream->capturing = false, *graph = 1, 0; }
int cuMemcpyAsync(void* to, void* from, u64 bytes, Stream* stream) { return stream->add([=] { copy(to, from, bytes); }, true); }
int cuEventCreate(Event** made) { return *made = new Event(), 0; }
int cuEventRecord(Event* event, Stream* stream) { return *event = {stream, stream->enqueued}, 0; }
int cuEventQuery(Event* event) { return event->has_passed() ? 0 : NOT_READY; }

// Writes of 64-bit words, and waits until one is at least a value.
int cuStreamBatchMemOp_v2(Stream* stream, int count, const WordOperation* given) {
    std::vector<WordOperation> operations(given, given + count);
    bool waits = std::ranges::any_of(operations, [](auto& each) { return each.kind == WordOperation::WAIT; });
    return stream->add([=] {
        for (auto& each : operations) {
            if (each.kind != WordOperation::WAIT) each.word->store(each.value);
            while (each.kind == WordOperation::WAIT && each.word->load() - each.value < 0) usleep(20);
        }
    }, !waits);
}

int cuStreamWaitEvent(Stream* stream, Event* event) {
    return stream->add([now = *event] { while (!now.has_passed()) usleep(50); }, false);
}

// Each module gets its own descriptor, which stays open so that no other has its path.
int cuModuleLoadData(void** module, const char* image) {
    *module = nullptr;
    if (strncmp(image, BUILT_IN.c_str(), BUILT_IN.size()) == 0) return 0;
    auto header = (const Elf64_Ehdr*)image;
    int file = memfd_create("module", MFD_CLOEXEC);
    if (write(file, image, header->e_shoff + header->e_shnum * header->e_shentsize) < 0) return INVALID_VALUE;
    *module = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
    return *module ? 0 : INVALID_VALUE;
}

int cuModuleGetFunction(const SimulatedKernel** kernel, void* module, const char* name) {
    *kernel = !strcmp(name, FILL.name) ? &FILL : !strcmp(name, COPY_BLOCKS.name) ? &COPY_BLOCKS : &ABSENT;
    for (u64 i = 0; module && *kernel == &ABSENT && i < kernels_of(module).size(); i++) {
        if (!strcmp(name, kernels_of(module)[i].name)) *kernel = &kernels_of(module)[i];
    }
    return module && *kernel == &ABSENT && is_set("driver=") ? NOT_FOUND : 0;
}

int cuModuleGetFunctionCount(int* count, void* module) { return *count = kernels_of(module).size(), 0; }

int cuModuleEnumerateFunctions(SimulatedKernel** kernels, int count, void* module) {
    for (int i = 0; i < count; i++) kernels[i] = &kernels_of(module)[i];
    return 0;
}

int cuFuncGetName(const char** name, SimulatedKernel* kernel) { return *name = kernel->name, 0; }
// A transfer's kernel is launched with the most threads, and each is a thread of the host.
int cuFuncGetAttribute(int* value, int which, SimulatedKernel* kernel) {
    return *value = which != 0 ? 0 : strncmp(kernel->name, "oshmem_", 7) == 0 ? 2 : 1024, 0;
}
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks) { return *blocks = 1, 0; }

int cuFuncGetParamInfo(SimulatedKernel* kernel, u64 index, u64*, u64* bytes) {
    return index < kernel->sizes.size() ? *bytes = kernel->sizes[index], 0 : INVALID_VALUE;
}

int cuLaunchKernelEx(const Launch* launch, const SimulatedKernel* kernel, char** given) {
    if (!kernel->run) return NOT_FOUND;
    std::vector<std::vector<char>> arguments;
    for (u64 i = 0; i < kernel->sizes.size(); i++) arguments.emplace_back(given[i], given[i] + kernel->sizes[i]);
    auto product = [](const unsigned* dimensions) { return dimensions[0] * dimensions[1] * dimensions[2]; };
    if (!launch->stream->capturing) frees.count_kernels(1);
    return launch->stream->add([=, blocks = product(launch->grid), threads = threads_for(kernel->name, product(launch->block))]() mutable {
        std::vector<void*> pointers;
        for (auto& argument : arguments) pointers.push_back(argument.data());
        kernel->run(blocks, threads, pointers.data());
        frees.count_kernels(-1);
    }, kernel == &FILL || kernel == &COPY_BLOCKS);
}

int nvrtcVersion(int* major, int* minor) { return *major = number("nvrtc", 13000) / 1000, *minor = number("nvrtc", 13000) % 1000 / 10, 0; }
int nvrtcGetNumSupportedArchs(int* count) { return *count = 3, 0; }
int nvrtcGetSupportedArchs(int* all) { return all[0] = 75, all[1] = 80, all[2] = 90, 0; }

int nvrtcCreateProgram(Program** made, const char* source, const char* name, int count, const char** texts, const char** names) {
    *made = new Program{source, name};
    for (int i = 0; i < count; i++) (*made)->headers[names[i]] = texts[i];
    return 0;
}

int nvrtcCompileProgram(Program* program) {
    bool is_built_in = std::set<std::string>{"collectives.cu", "fold.cu", "exchange.cu", "memory.cu", "doctor.cu"}.contains(program->name);
    if (is_built_in && !is_set("collectives")) {
        return program->output = BUILT_IN, 0;
    }
    std::string pattern = std::filesystem::temp_directory_path() / "simulated-XXXXXX", edit = getenv("SIMULATED_EDIT") ?: "";
    std::filesystem::path folder = mkdtemp(pattern.data());
    for (auto [name, text] : program->headers) {
        std::string old = edit.substr(0, edit.find('|'));
        if (u64 at = text.find(old); !old.empty() && at != text.npos) text.replace(at, old.size(), edit.substr(old.size() + 1));
        std::ofstream(folder / name) << text;
    }
    auto run = [&](std::string command) { return system(("cd '" + folder.string() + "' && " + command + " >log 2>&1").c_str()); };
    std::ofstream(folder / "kernels.cpp") << program->source;
    std::ofstream(folder / "oshmem_host.h");
    run("g++ -E -I. kernels.cpp -o kernels.txt; rm oshmem_host.h");  // drops the kernels that an #if leaves out
    std::string kernels = contents(folder / "kernels.txt");
    std::ofstream main(folder / "main.cpp");
    // The benchmarks warm up for seconds by their kernels' clock, and the tests check their data but ignore their times.
    if (program->name == "in_kernel.cu") main << "#define CLOCK_SPEED 10\n";
    if (is_built_in) main << "constexpr int __CUDA_ARCH__ = 800;\n";
    main << program->source << "\n#define SIMULATED_MODULE\n#include \"simulated_kernel.h\"\n"
         << "__attribute__((visibility(\"default\"))) std::vector<SimulatedKernel> simulated_kernels = {";
    std::regex kernel("__global__ void (?:__launch_bounds__\\([^)]*\\)\\s*)?(\\w+)");
    for (std::sregex_iterator at(kernels.begin(), kernels.end(), kernel), end; at != end; ++at) {
        main << "describe(\"" << (*at)[1] << "\", " << (*at)[1] << "),";
    }
    main << "};" << std::endl;
    int status = run("g++ -std=c++20 -O0 -shared -fPIC -pthread -fno-strict-aliasing -fno-gnu-unique -fvisibility=hidden -I. -I'" SOURCES
                     "' main.cpp -o module");
    program->output = contents(folder / "module");
    program->log = contents(folder / "log");
    std::filesystem::remove_all(folder);
    return status != 0;
}

int nvrtcGetCUBINSize(Program* program, u64* size) { return *size = program->output.size(), 0; }
int nvrtcGetCUBIN(Program* program, char* to) { return program->output.copy(to, program->output.size()), 0; }
int nvrtcGetPTXSize(Program* program, u64* size) { return nvrtcGetCUBINSize(program, size); }
int nvrtcGetPTX(Program* program, char* to) { return nvrtcGetCUBIN(program, to); }
int nvrtcGetProgramLogSize(Program* program, u64* size) { return *size = program->log.size() + 1, 0; }
int nvrtcGetProgramLog(Program* program, char* to) { return strcpy(to, program->log.c_str()), 0; }
int nvrtcDestroyProgram(Program** program) { return delete *program, 0; }

}

#include "simulated_rdma.h"
