// Runs the device all-to-alls with a host thread for each GPU thread, against a sequential model.
#include <barrier>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <random>
#include <thread>
#include <vector>

#include "alltoall.cuh"

using namespace oshmem;
#include "java_layout.h"

constexpr u32 THREADS = 3, LANES = 2;
constexpr u64 CAPACITY = 64, GUARD = 32;

struct BlockState {
    std::barrier<> barrier{THREADS}, lane_barrier{LANES};
    bool votes[THREADS];
};

struct HostBlock {
    BlockState* state;
    u32 rank, block, blocks;
    u32 thread() const { return rank; }
    u32 threads() const { return THREADS; }
    u32 index() const { return block; }
    u32 count() const { return blocks; }
    void sync() const { state->barrier.arrive_and_wait(); }
    bool all(bool mine) const {
        state->votes[rank] = mine;
        sync();
        bool result = true;
        for (bool vote : state->votes) result &= vote;
        sync();
        return result;
    }
    u32 lanes() const { return LANES; }
    void sync_lanes() const { state->lane_barrier.arrive_and_wait(); }
    bool first_lane_says(bool mine) const {
        state->votes[rank] = mine;
        sync_lanes();
        return state->votes[0];
    }
};

static void launch(const Alltoall& call, bool mailbox, u32 blocks) {
    std::deque<BlockState> states(blocks);
    std::vector<std::jthread> threads;
    for (u32 i = 0; i < blocks * THREADS; i++) {
        HostBlock group{&states[i / THREADS], i % THREADS, i / THREADS, blocks};
        threads.emplace_back([=, &call] { mailbox ? mailbox_alltoall(group, call) : direct_alltoall(group, call); });
    }
}

static u8 pattern(u64 call, u64 pe, u64 at) { return (u8)((at * 2654435761u + pe * 97 + call * 13) >> 5); }

struct Job {
    u64 pes, abort_flag = 0;
    std::vector<std::vector<u64>> scratch[2];
    std::vector<std::vector<u128>> sources;

    explicit Job(u64 pes) : pes(pes), sources(pes, std::vector<u128>(1 << 16)) {
        scratch[0].assign(pes, std::vector<u64>(DIRECT_WORDS));
        scratch[1].assign(pes, std::vector<u64>(MAX_PES + 2 * CAPACITY * pes));
    }

    // Every PE draws the same arguments from its own generator. No barrier lies between calls.
    void call(u64 me, u64 number, std::mt19937& random, u64 signature_skew) {
        bool mailbox = random() % 2;
        Alltoall call{me, pes, &abort_flag, CAPACITY, 0, 0, (u64)random() + signature_skew, 1ull << random() % 4};
        call.count = number % 7 == 0 ? 0 : random() % (mailbox ? CAPACITY * 4 / call.width + 1 : 280 / call.width);
        bool strided = random() % 2;
        call.dest_stride = call.width * (strided ? 1 + random() % 3 : 1);
        call.source_stride = call.width * (strided ? 1 + random() % 3 : 1);
        u64 to = GUARD + random() % 3 * 3 * call.width, from = random() % 2 * call.width;

        std::vector<u8> dest(to + pes * call.count * call.dest_stride + GUARD, 0xEE), expected = dest;
        call.dest = dest.data() + to;
        for (u64 pe = 0; pe < pes; pe++) {
            call.source[pe] = (u8*)sources[pe].data() + from;
            call.scratch[pe] = scratch[mailbox][pe].data();
            for (u64 k = 0; k < call.count * call.width; k++) {
                u64 element = k / call.width, byte = k % call.width;
                expected[to + (pe * call.count + element) * call.dest_stride + byte] =
                    pattern(number, pe, (me * call.count + element) * call.source_stride + byte);
            }
        }
        for (u64 at = 0; at < pes * call.count * call.source_stride; at++) {
            ((u8*)sources[me].data())[from + at] = pattern(number, me, at);
        }
        if (mailbox) {
            launch(call, true, pes > 2 ? 3 : 1);
        } else {
            call.capacity = 2 * 16 * THREADS / call.width;
            call.tiles = call.count == 0 ? 1 : (call.count - 1) / call.capacity + 1;
            bool together = pes == 1 || random() % 2;
            call.part = together ? OWN | PEERS : OWN;
            launch(call, false, call.tiles * (together ? pes : 1));
            call.part = PEERS;
            if (!together) launch(call, false, call.tiles * (pes - 1));
        }
        if (signature_skew != 0 ? !is_set_by_host(&abort_flag) : dest != expected) {
            std::printf("wrong: %llu PEs, call %llu, PE %llu\n", pes, number, me);
            std::exit(1);
        }
    }
};

int main() {
    int calls = 0;
    for (u64 pes = 1; pes <= 9; pes++, calls += 40) {
        Job job(pes);
        std::vector<std::jthread> hosts;
        for (u64 me = 0; me < pes; me++) {
            hosts.emplace_back([&job, me] {
                std::mt19937 random(job.pes);
                for (u64 number = 0; number < 40; number++) job.call(me, number, random, 0);
            });
        }
    }
    for (u32 seed = 0; seed < 4; seed++) {
        Job job(2);
        std::vector<std::jthread> hosts;
        for (u64 me = 0; me < 2; me++) {
            hosts.emplace_back([&job, me, seed] {
                std::mt19937 random(seed);
                job.call(me, 1, random, 2 + 2 * me);
            });
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        store_release(&job.abort_flag, 1);
    }
    std::printf("matched the model in %d calls; a mismatch waited for the abort\n", calls);
}
