// A job for the device code on host threads: what the Java side sets up on a GPU.
#pragma once

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <numeric>
#include <random>

#include "oshmem_watch.cuh"

#define REQUIRE(condition, ...)                                            \
    if (!(condition)) {                                                    \
        fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, #condition);    \
        fprintf(stderr, __VA_ARGS__);                                      \
        _Exit(1);                                                          \
    }

using namespace oshmem;
using namespace oshmem::detail;

class HostJob {
public:
    const u32 pes;

    // PEs map each other if they are in the same run of island_size.
    explicit HostJob(u32 pes, u32 island_size = ~0u) : pes(pes), island_size_(island_size) {
        for (u32 pe = 0; pe < pes; pe++) {
            State* state = states_.emplace_back((State*)allocate(sizeof(State)));
            state->me = pe;
            state->pes = pes;
            state->all_mapped = island_size >= pes;
            state->watch = (Watch*)allocate(sizeof(Watch));
            state->transfer = this;
        }
    }

    State& state(u32 pe) const { return *states_[pe]; }
    bool maps(u32 pe, u32 peer) const { return pe / island_size_ == peer / island_size_; }

    // Returns each PE's part.
    std::vector<u8*> add_region(u64 bytes) {
        std::vector<u8*> parts;
        for (u32 pe = 0; pe < pes; pe++) parts.push_back(allocate(bytes));
        for (u32 pe = 0; pe < pes; pe++) {
            u8** peers = (u8**)allocate(pes * sizeof(u8*));
            for (u32 peer = 0; peer < pes; peer++) peers[peer] = maps(pe, peer) ? parts[peer] : nullptr;
            state(pe).regions[state(pe).region_count++] = {parts[pe], bytes, peers, regions_.size()};
        }
        region_bytes_.push_back(bytes);
        return regions_.emplace_back(parts);
    }

    u8* address(Remote remote) const { return regions_[remote.region][remote.world_pe] + remote.offset; }

    // The PE whose symmetric memory holds the address, or pes.
    u32 owner(const void* address) const {
        for (u64 region = 0; region < regions_.size(); region++) {
            for (u32 pe = 0; pe < pes; pe++) {
                if ((u64)address - (u64)regions_[region][pe] < region_bytes_[region]) return pe;
            }
        }
        return pes;
    }

    // Returns each PE's state of the team; null for one that is no member.
    std::vector<TeamState*> add_team(const std::vector<u32>& members, u64 form, u64 mailbox_cells, u64 rounds_bytes) {
        u64 n = members.size();
        std::vector<u8*> scratch = add_region(256 + 8 * n + 2 * n * mailbox_cells * 32);
        std::vector<TeamState*> teams(pes);
        bool mapped = true;
        for (u32 member : members) mapped &= maps(members[0], member);
        for (u64 me = 0; me < n; me++) {
            u32 pe = members[me];
            teams[pe] = (TeamState*)allocate(sizeof(TeamState) + n * sizeof(Member));
            *teams[pe] = {&state(pe), me, n, mapped, scratch[pe], regions_.size() - 1, 0, {form, mailbox_cells, 16 * mailbox_cells, rounds_bytes}};
            for (u64 i = 0; i < n; i++) ((Member*)(teams[pe] + 1))[i] = {maps(pe, members[i]) ? scratch[members[i]] : nullptr, members[i]};
        }
        return teams;
    }

    void on_every_pe(const std::function<void(u32)>& program) const {
        std::vector<std::jthread> running;
        for (u32 pe = 0; pe < pes; pe++) running.emplace_back(program, pe);
    }

    // Runs the program until a PE reports a fault, which it returns, and then aborts the job.
    Watch until_fault(const std::function<void(u32)>& program) const {
        std::jthread running([&] { on_every_pe(program); });
        for (u32 pe = 0, start = milliseconds();; pe = (pe + 1) % pes, relax()) {
            REQUIRE(milliseconds() - start < 20000, "no fault was reported");
            if (load_acquire(&state(pe).watch->fault) != 0) {
                abort();
                return *state(pe).watch;
            }
        }
    }

    void abort() const {
        for (State* each : states_) store_relaxed(&each->watch->abort, 1);
    }

private:
    u8* allocate(u64 bytes) {
        u64 rounded = (bytes + 255) / 256 * 256;
        return memory_.emplace_back((u8*)memset(aligned_alloc(256, rounded), 0, rounded), free).get();
    }

    const u32 island_size_;
    std::vector<std::unique_ptr<u8, void (*)(void*)>> memory_;
    std::vector<State*> states_;
    std::vector<std::vector<u8*>> regions_;
    std::vector<u64> region_bytes_;
};

// Counts the bytes of data that enter and leave each GPU, if every run of so many PEs has one. Flags and the cells of
// mailboxes are not counted.
class Links {
public:
    Links(const HostJob& job, u32 pes_on_gpu) : job_(job), pes_on_gpu_(pes_on_gpu), in_(job.pes), out_(job.pes) {}

    // Counts for the launches that this thread makes in the body, on behalf of that PE.
    void watch(u32 pe, const std::function<void()>& body) {
        Gpu gpu(*this, pe / pes_on_gpu_);
        observer = &gpu;
        body();
        observer = nullptr;
    }

    // The most bytes that crossed one GPU's links in one direction.
    u64 busiest() const {
        u64 most = 0;
        for (u32 gpu = 0; gpu < job_.pes; gpu++) most = std::max({most, in_[gpu].load(), out_[gpu].load()});
        return most;
    }

private:
    struct Gpu : Observer {
        Links& links;
        u32 here;

        Gpu(Links& links, u32 here) : links(links), here(here) {}

        void see(const void* address, u64 bytes, bool is_store) const override {
            u32 pe = links.job_.owner(address), there = pe / links.pes_on_gpu_;
            if (pe == links.job_.pes || there == here) return;
            links.out_[is_store ? here : there] += bytes;
            links.in_[is_store ? there : here] += bytes;
        }
    };

    const HostJob& job_;
    const u32 pes_on_gpu_;
    std::vector<std::atomic<u64>> in_, out_;
};

// The same bytes for the same seed and PE.
inline std::vector<u8> random_bytes(u64 seed, u32 pe, u64 count) {
    std::mt19937_64 random(seed * 1009 + pe);
    std::vector<u8> bytes(count);
    for (u8& byte : bytes) byte = (u8)random();
    return bytes;
}
