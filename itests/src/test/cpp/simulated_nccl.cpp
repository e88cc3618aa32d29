// As much of NCCL as scoll nccl needs, for threads of one process on the simulated driver. It has NCCL's awkward habits:
//  - every call runs on a thread of its own, and the communicator refuses the next until that has ended;
//  - a first use of a connection waits on the host for the other end;
//  - every send waits for its receive, and a group's second message with a peer waits for all its first ones;
//  - ends or calls that differ wait for ever;
//  - a NaN has the GPU's bits, and the floating-point minimum and maximum skip NaNs;
//  - a communicator ends only after the graphs that hold it.
// Misuse that would corrupt the real one's memory ends the process.
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "simulated_graphs.h"

namespace {

enum Status { SUCCESS = 0, SYSTEM_ERROR = 2, INVALID_ARGUMENT = 4, INVALID_USAGE = 5, REMOTE_ERROR = 6, IN_PROGRESS = 7 };
enum Kind { SEND, RECV, BROADCAST, ALL_GATHER, ALL_REDUCE, REDUCE_SCATTER, REDUCE };
enum Op { SUM, PROD, MAX, MIN };
constexpr int WIDTHS[] = {1, 1, 4, 4, 8, 8, 0, 4, 8};  // by ncclDataType_t; halves are left out

struct Task {
    Kind kind;
    const char* source;
    char* dest;
    size_t count;
    int type, op, peer;  // or the root

    size_t bytes() const { return count * WIDTHS[type]; }
    long shape() const { return kind <= RECV ? bytes() : (((bytes() * 8 + kind) * 16 + type) * 8 + op) * 1024 + peer; }
};

// Holds one message from one rank to another.
struct Box {
    std::atomic<bool> is_full, sender_connected, receiver_connected;
    long shape;
    std::string data;
};

struct Clique {
    static constexpr int MAX_RANKS = 8;
    std::atomic<int> joined, connected[REDUCE + 1];
    Box messages[MAX_RANKS][MAX_RANKS], collectives[MAX_RANKS][MAX_RANKS];
};

struct UniqueId {
    Clique* clique;
    char rest[120];
};

// What tests read and set, through simulatedNcclWord.
struct {
    std::atomic<long> made, live, held_by_graphs, collectives, sent_bytes, version{22809}, failing_init{-1}, failing_kernel{-1};
} words;

void misuse(const char* what) { fprintf(stderr, "simulated NCCL: %s\n", what), abort(); }

// Never freed, so that a use after its end is seen.
struct Comm {
    Clique* clique;
    int rank, ranks;
    std::atomic<int> status, callers, kernels, graphs;
    std::atomic<bool> is_aborted, is_ended;
    bool connected[REDUCE + 1];
    std::thread job;

    bool await(const std::function<bool()>& condition) {
        while (!is_aborted) {
            if (condition()) return true;
            usleep(50);
        }
        return false;
    }

    int start(std::function<int()> work) {
        if (job.joinable()) job.join();
        status = IN_PROGRESS;
        job = std::thread([this, work] {
            int busy = IN_PROGRESS;
            status.compare_exchange_strong(busy, work());
        });
        return IN_PROGRESS;
    }
};

struct Entry {
    Comm* comm;
    explicit Entry(Comm* entered) : comm(entered) {
        if (comm->is_ended) misuse("a communicator is used after its end");
        if (comm->callers++ != 0) misuse("two threads use a communicator at once");
    }
    ~Entry() { comm->callers--; }
};

template <class T>
void combine(T* sum, const T* operand, size_t count, int op) {
    for (size_t i = 0; i < count; i++) {
        T a = sum[i], b = operand[i];
        if constexpr (std::is_floating_point_v<T>) {
            sum[i] = op == SUM ? a + b : op == PROD ? a * b : op == MAX ? std::fmax(a, b) : std::fmin(a, b);
            if (std::isnan(sum[i])) memset(&sum[i], 0xFF, sizeof(T));
        } else {
            sum[i] = op == SUM ? (size_t)a + b : op == PROD ? (size_t)a * b : (op == MAX) == (a > b) ? a : b;
        }
    }
}

void combine(const Task& task, char* sum, const char* operand) {
    auto as = [&]<class T>(int type, T) { task.type == type ? combine((T*)sum, (const T*)operand, task.count, task.op) : void(); };
    as(0, int8_t()), as(1, uint8_t()), as(2, int32_t()), as(3, uint32_t()), as(4, int64_t()), as(5, uint64_t());
    as(7, float()), as(8, double());
}

bool post(Box& box, long shape, const char* data, size_t bytes) {
    if (box.is_full) return false;
    box.shape = shape;
    box.data.assign(data, bytes);
    return box.is_full = true;
}

void run_collective(Comm& comm, const Task& task) {
    size_t bytes = task.bytes();
    int me = comm.rank;
    for (int rank = 0; rank < comm.ranks; rank++) {
        const char* block = task.source + (task.kind == REDUCE_SCATTER ? rank * bytes : 0);
        size_t sent = task.kind == BROADCAST && me != task.peer ? 0 : bytes;
        if (!comm.await([&] { return post(comm.clique->collectives[me][rank], task.shape(), block, sent); })) return;
    }
    for (int rank = 0; rank < comm.ranks; rank++) {
        Box& box = comm.clique->collectives[rank][me];
        if (!comm.await([&] { return box.is_full && box.shape == task.shape(); })) return;
        if (task.kind == ALL_GATHER) {
            box.data.copy(task.dest + rank * bytes, bytes);
        } else if (task.kind != REDUCE || me == task.peer) {
            rank == 0 || task.kind == BROADCAST ? (void)box.data.copy(task.dest, bytes) : combine(task, task.dest, box.data.data());
        }
        box.is_full = false;
    }
    words.collectives++;
}

// Runs the first message to and from each peer, and returns the others.
std::vector<Task> run_first_messages(Comm& comm, const std::vector<Task>& all) {
    std::vector<Task> later;
    const Task* firsts[2][Clique::MAX_RANKS] = {};
    for (const Task& task : all) firsts[task.kind][task.peer] ? later.push_back(task) : void(firsts[task.kind][task.peer] = &task);
    bool is_posted[Clique::MAX_RANKS] = {};
    comm.await([&] {
        bool is_done = true;
        for (int peer = 0; peer < comm.ranks; peer++) {
            Box &out = comm.clique->messages[comm.rank][peer], &in = comm.clique->messages[peer][comm.rank];
            const Task *&send = firsts[SEND][peer], *&recv = firsts[RECV][peer];
            if (send && !is_posted[peer]) is_posted[peer] = post(out, send->shape(), send->source, send->bytes());
            if (recv && in.is_full && in.shape == recv->shape()) {
                words.sent_bytes += in.data.copy(recv->dest, recv->bytes());
                in.is_full = false, recv = nullptr;
            }
            if (send && is_posted[peer] && !out.is_full) send = nullptr;
            is_done &= !send && !recv;
        }
        return is_done;
    });
    return later;
}

struct Plan {
    Comm* comm;
    std::vector<Task> tasks;
};

const SimulatedKernel KERNEL{"nccl", {sizeof(Plan*)}, [](unsigned, unsigned, void** arguments) {
    auto [comm, tasks] = **(Plan**)arguments[0];
    comm->kernels++;
    if (comm->rank == words.failing_kernel) {
        comm->status = REMOTE_ERROR;
        comm->await([] { return false; });
    } else if (tasks[0].kind > RECV) {
        run_collective(*comm, tasks[0]);
    } else {
        while (!tasks.empty()) tasks = run_first_messages(*comm, tasks);
    }
    comm->kernels--;
}};

int connect_and_launch(Comm* comm, const std::vector<Task>& tasks, void* stream) {
    Clique& clique = *comm->clique;
    int to_self = 0;
    for (const Task& task : tasks) {
        if (task.kind == SEND) clique.messages[comm->rank][task.peer].sender_connected = true;
        if (task.kind == RECV) clique.messages[task.peer][comm->rank].receiver_connected = true;
        if (task.kind > RECV && !std::exchange(comm->connected[task.kind], true)) clique.connected[task.kind]++;
        if (task.kind <= RECV && task.peer == comm->rank) to_self += task.kind == SEND ? 1 : -1;
    }
    if (to_self != 0) return INVALID_USAGE;
    for (const Task& task : tasks) {
        bool is_connected = comm->await([&]() -> bool {
            if (task.kind == SEND) return clique.messages[comm->rank][task.peer].receiver_connected;
            if (task.kind == RECV) return clique.messages[task.peer][comm->rank].sender_connected;
            return clique.connected[task.kind] == comm->ranks;
        });
        if (!is_connected) return SYSTEM_ERROR;
    }
    if (Graph* graph = capture_of(stream)) {
        comm->graphs++;
        graph->held.emplace_back(comm, [](Comm* held) { held->graphs--; });
    }
    Launch launch{{1, 1, 1}, {1, 1, 1}, 0, stream};
    Plan* plan = new Plan{comm, tasks};
    const char* argument = (const char*)&plan;
    return cuLaunchKernelEx(&launch, &KERNEL, &argument);
}

thread_local struct {
    int depth, error;
    Comm* comm;
    void* stream;
    std::vector<Task> tasks;
} group;

int end(Comm* comm, bool aborts) {
    Entry entry(comm);
    if (!aborts && (comm->status != SUCCESS || comm->kernels != 0)) misuse("a communicator is destroyed with work or an error");
    comm->is_aborted = comm->is_ended = true;
    if (comm->job.joinable()) comm->job.join();
    while (comm->kernels != 0) usleep(1000);
    words.live--;
    if (!aborts && comm->graphs != 0) words.held_by_graphs++;
    while (comm->graphs != 0) usleep(10000);
    return SUCCESS;
}

}  // namespace

extern "C" {

std::atomic<long>* simulatedNcclWord(const char* name) {
    std::map<std::string, std::atomic<long>*> all{{"made", &words.made}, {"live", &words.live}, {"collectives", &words.collectives},
        {"sent bytes", &words.sent_bytes}, {"version", &words.version}, {"failing init", &words.failing_init},
        {"failing kernel", &words.failing_kernel}, {"held by graphs", &words.held_by_graphs}};
    return all.at(name);
}

int ncclGetVersion(int* version) { return *version = words.version, SUCCESS; }
const char* ncclGetErrorString(int status) { return status == REMOTE_ERROR ? "a network error" : status == SYSTEM_ERROR ? "a system error" : "misuse"; }
const char* ncclGetLastError(Comm*) { return ""; }
int ncclGetUniqueId(UniqueId* id) { return id->clique = new Clique(), SUCCESS; }
int ncclCommDestroy(Comm* comm) { return end(comm, false); }
int ncclCommAbort(Comm* comm) { return end(comm, true); }
int ncclCommGetAsyncError(Comm* comm, int* status) { return *status = Entry(comm).comm->status, SUCCESS; }

struct Config {
    size_t size;
    unsigned magic, version;
    int blocking;
};

int ncclCommInitRankConfig(Comm** made, int ranks, UniqueId id, int rank, const Config* config) {
    if (config->size != sizeof(Config) || config->magic != 0xcafebeef || config->version / 100 != 214) return INVALID_ARGUMENT;
    if (config->blocking != 0 || ranks > Clique::MAX_RANKS || rank < 0 || rank >= ranks) return INVALID_ARGUMENT;
    Comm* comm = *made = new Comm{id.clique, rank, ranks};
    words.made++, words.live++;
    return comm->start([=] {
        if (rank == words.failing_init) return SYSTEM_ERROR;
        comm->clique->joined++;
        return comm->await([=] { return comm->clique->joined == ranks; }) ? SUCCESS : SYSTEM_ERROR;
    });
}

int ncclGroupStart() { return group.depth++, SUCCESS; }

int ncclGroupEnd() {
    if (group.depth == 0) return INVALID_USAGE;
    if (--group.depth > 0) return SUCCESS;
    auto ended = std::exchange(group, {});
    if (ended.error != SUCCESS || ended.tasks.empty()) return ended.error;
    return Entry(ended.comm).comm->start([=] { return connect_and_launch(ended.comm, ended.tasks, ended.stream); });
}

static int add(Task task, Comm* comm, void* stream) {
    int status = Entry(comm).comm->status;
    bool is_wrong = task.type < 0 || task.type > 8 || WIDTHS[task.type] == 0 || task.op < SUM || task.op > MIN || task.peer < 0 ||
                    task.peer >= comm->ranks || (group.comm && (group.comm != comm || group.stream != stream || task.kind > RECV));
    status = is_wrong || status == IN_PROGRESS ? INVALID_ARGUMENT : status;
    ncclGroupStart();
    group.comm = comm, group.stream = stream, group.error = group.error ?: status;
    group.tasks.push_back(task);
    return ncclGroupEnd() ?: status;
}

int ncclSend(const char* source, size_t count, int type, int peer, Comm* comm, void* stream) {
    return add({SEND, source, nullptr, count, type, SUM, peer}, comm, stream);
}

int ncclRecv(char* dest, size_t count, int type, int peer, Comm* comm, void* stream) {
    return add({RECV, nullptr, dest, count, type, SUM, peer}, comm, stream);
}

int ncclBroadcast(const char* source, char* dest, size_t count, int type, int root, Comm* comm, void* stream) {
    return add({BROADCAST, source, dest, count, type, SUM, root}, comm, stream);
}

int ncclAllGather(const char* source, char* dest, size_t count, int type, Comm* comm, void* stream) {
    return add({ALL_GATHER, source, dest, count, type, SUM, 0}, comm, stream);
}

int ncclAllReduce(const char* source, char* dest, size_t count, int type, int op, Comm* comm, void* stream) {
    return add({ALL_REDUCE, source, dest, count, type, op, 0}, comm, stream);
}

int ncclReduceScatter(const char* source, char* dest, size_t count, int type, int op, Comm* comm, void* stream) {
    return add({REDUCE_SCATTER, source, dest, count, type, op, 0}, comm, stream);
}

int ncclReduce(const char* source, char* dest, size_t count, int type, int op, int root, Comm* comm, void* stream) {
    return add({REDUCE, source, dest, count, type, op, root}, comm, stream);
}

}
