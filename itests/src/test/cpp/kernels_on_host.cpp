// Runs kernel_checks.cu: every scope and form, on mapped, mixed and unmapped jobs.
#include <atomic>
#include <utility>

#include "kernel_checks.cu"
#include "pe_layout.h"

namespace {

constexpr int MAX_COUNT = 300;
constexpr u64 MAILBOX_CELLS = 12, ROUNDS_BYTES = 1000;
enum Form { AUTO, PUSH, SIGNAL };

struct Setup {
    HostJob job;
    std::vector<TeamState*> world, backwards;
    std::vector<u8*> dest, source, zeros;

    Setup(u32 pes, u32 island_size, Form form) : job(pes, island_size) {
        std::vector<u32> all(pes), some;
        std::iota(all.begin(), all.end(), 0);
        for (int pe = pes - 1; pe >= 0; pe -= 2) some.push_back(pe);
        world = job.add_team(all, form, MAILBOX_CELLS, ROUNDS_BYTES);
        backwards = job.add_team(some, form, MAILBOX_CELLS, ROUNDS_BYTES);
        dest = job.add_region(8 * (3 * pes * MAX_COUNT + 2 * MARGIN));
        source = job.add_region(8 * (3 * pes * MAX_COUNT + 2 * MARGIN));
        zeros = job.add_region(4096);
    }

    // As Java fills it.
    Shmem shmem(u32 pe) const {
        struct { u8 at[PE_BYTES]; } bytes = {};
        const State* state = &job.state(pe);
        memcpy(bytes.at, &state, 8);
        memcpy(bytes.at + PE_TEAM, &world[pe], 8);
        memcpy(bytes.at + PE_COUNT, &job.pes, 4);
        bytes.at[PE_IS_WORLD] = 1;
        return __builtin_bit_cast(Shmem, bytes);
    }

    void run(const char* what, u32 threads, const std::function<void(u32, u64*)>& kernel) {
        job.on_every_pe([&](u32 pe) {
            u64 report[2] = {};
            launch(1, threads, [&] { kernel(pe, report); });
            oshmem::transfer::quiet(job.state(pe), 0);
            REQUIRE(report[0] == 0, "%s: line %llu, on PE %u of %u", what, report[0], pe, job.pes);
            REQUIRE(job.state(pe).watch->fault == 0, "%s: fault %llu", what, job.state(pe).watch->fault);
        });
    }
};

void check_job(u32 pes, u32 island_size, Form form) {
    Setup setup(pes, island_size, form);
    for (int scope = 0; scope < 4; scope++) {
        // Scope 3 is a different one on each PE. The last warp is partial, or is the whole block.
        auto scope_of = [&](u32 pe) { return scope < 3 ? scope : (int)pe % 3; };
        auto& teams = scope == 1 ? setup.backwards : setup.world;
        setup.run("collectives", pes % 2 ? 7 : 4, [&](u32 pe, u64* report) {
            if (!teams[pe]) return;
            collectives(__builtin_bit_cast(Team, teams[pe]), scope_of(pe), setup.dest[pe], setup.source[pe], MAX_COUNT, 40,
                        pes * 100 + scope * 1000, report);
        });
        setup.run("transfers", 6, [&](u32 pe, u64* report) {
            if (!teams[pe]) return;
            transfers(setup.shmem(pe), __builtin_bit_cast(Team, teams[pe]), scope_of(pe), (short*)setup.dest[pe],
                      (short*)setup.source[pe], (u64*)setup.zeros[pe] + 100 + scope, MAX_COUNT, report);
        });
    }
    setup.run("words", 5, [&](u32 pe, u64* report) { words(setup.shmem(pe), (i64*)setup.zeros[pe], report); });
}

void check_failures() {
    for (int how = 0; how <= 5; how++) {
        Setup setup(3, 3, AUTO);
        i64 other;
        Watch watch = setup.job.until_fault([&](u32 pe) {
            int own = how < 3 && pe == 1 ? 3 : how;  // one PE's fault releases the others' waits
            launch(1, 6, [&] { goes_wrong(setup.shmem(pe), own, (i64*)setup.zeros[pe], &other); });
        });
        REQUIRE(watch.fault == (how <= 3 ? BAD_PE : how == 4 ? NOT_SYMMETRIC : CALLS_DIFFER), "%d gave %llu", how, watch.fault);
    }
}

// No two of these may be taken for each other.
constexpr int CALLS = 9;

void make_call(int call, Team team, i64* dest, const i64* source) {
    switch (call) {
        case 0: return team.sync(Block());
        case 1: return team.alltoall(Block(), dest, source, 1);
        case 2:
        case 3: return team.broadcast(Block(), dest, source, 1, call - 2);
        case 4: return team.reduce(Block(), Sum(), dest, source, 1);
        case 5: return team.reduce(Block(), Sum(), dest, source, MAX_COUNT);
        default: return team.fcollect(Block(), dest, source, call - 6);
    }
}

// All members agree on one call, and then one of them makes another.
void check_calls_that_differ(u32 island_size, Form form) {
    for (int usual = 0; usual < CALLS; usual++) {
        for (int odd = 0; odd < usual; odd++) {
            Setup setup(3, island_size, form);
            std::atomic<int> returned = 0;
            Watch watch = setup.job.until_fault([&](u32 pe) {
                launch(1, 2, [&] {
                    make_call(usual, setup.shmem(pe).world(), (i64*)setup.dest[pe], (i64*)setup.source[pe]);
                    make_call((int)pe == odd % 3 ? odd : usual, setup.shmem(pe).world(), (i64*)setup.dest[pe], (i64*)setup.source[pe]);
                    returned++;
                });
            });
            for (u32 pe = 0; pe < 3; pe++) oshmem::transfer::quiet(setup.job.state(pe), 0);  // before the memory goes
            REQUIRE(watch.fault == CALLS_DIFFER && returned == 0, "calls %d and %d gave %llu", usual, odd, watch.fault);
        }
    }
}

// A block prefers rounds at these sizes, and one thread does not. Each set of members in turn uses one thread.
void check_rounds() {
    constexpr u32 PES = 3;
    Setup setup(PES, PES, AUTO);
    setup.job.on_every_pe([&](u32 me) {
        for (u32 bytes : {197, 256, 260, 272, 400}) {
            for (u32 alone = 0; alone < 1 << PES; alone++) {
                std::ranges::copy(random_bytes(bytes + alone, me, PES * bytes), setup.source[me]);
                launch(1, alone >> me & 1 ? 1 : 7, [&] { setup.shmem(me).world().alltoall(Block(), setup.dest[me], setup.source[me], bytes); });
                for (u32 pe = 0; pe < PES; pe++) {
                    std::vector<u8> sent = random_bytes(bytes + alone, pe, PES * bytes);
                    REQUIRE(memcmp(setup.dest[me] + pe * bytes, &sent[me * bytes], bytes) == 0, "%u bytes, set %u, PE %u", bytes, alone, me);
                }
            }
        }
    });
    for (u64 odd_bytes : {8, 304, 2000}) {
        Setup differing(PES, PES, AUTO);
        Watch watch = differing.job.until_fault([&](u32 me) {
            launch(1, 7, [&] { differing.shmem(me).world().alltoall(Block(), differing.dest[me], differing.source[me], me == 1 ? odd_bytes : 300); });
        });
        REQUIRE(watch.fault == CALLS_DIFFER, "%llu bytes gave %llu", odd_bytes, watch.fault);
    }
}

// With a GPU for each member, no link may carry a copy for every peer. At an odd address, no access can be a wide one.
void check_links(Form form, u32 misalignment) {
    constexpr u32 PES = 6, BYTES = 16 * 3 * PES * (PES - 1), ROOT = 2;
    Setup setup(PES, PES, form);
    auto busiest = [&](auto call) {
        Links links(setup.job, 1);
        setup.job.on_every_pe([&](u32 pe) {
            links.watch(pe, [&] { launch(1, 3, [&] { call(setup.shmem(pe).world(), setup.dest[pe] + misalignment, setup.source[pe]); }); });
        });
        return links.busiest();
    };
    u64 broadcast = busiest([](Team team, u8* dest, u8* source) { team.broadcast(Block(), dest, source, BYTES, ROOT); });
    u64 reduce = busiest([](Team team, u8* dest, u8* source) { team.reduce(Block(), Sum(), dest, source, BYTES); });
    REQUIRE(broadcast == BYTES, "form %d: a link carried %llu bytes of a broadcast of %u", form, broadcast, BYTES);
    REQUIRE(reduce == 2 * BYTES * (PES - 1) / PES, "form %d: a link carried %llu bytes of a reduction of %u", form, reduce, BYTES);
}

// Nobody can pass a share on to a dest that is not symmetric, so each member reads the whole.
void check_broadcast_to_other_places() {
    constexpr u32 BYTES = 600, ROOT = 1;
    Setup setup(3, 3, AUTO);
    std::vector<u8> data = random_bytes(1, 1, BYTES);
    std::ranges::copy(data, setup.source[ROOT]);
    setup.job.on_every_pe([&](u32 pe) {
        std::vector<u8> own(BYTES), expected(setup.dest[pe], setup.dest[pe] + 3 * BYTES);
        // Private memory on all members; on all but the root; and a different part of one symmetric array on each.
        for (u8* dest : {own.data(), pe == ROOT ? setup.source[pe] : own.data(), setup.dest[pe] + pe * BYTES}) {
            std::ranges::fill(own, 0);
            launch(1, 3, [&] { setup.shmem(pe).world().broadcast(Block(), dest, setup.source[pe], BYTES, ROOT); });
            REQUIRE(std::equal(data.begin(), data.end(), dest), "PE %u", pe);
        }
        std::ranges::copy(data, expected.begin() + pe * BYTES);
        REQUIRE(std::equal(expected.begin(), expected.end(), setup.dest[pe]), "PE %u's other data changed", pe);
    });
}

}  // namespace

int main() {
    for (u32 pes : {1, 2, 3, 5, 8}) check_job(pes, pes, AUTO);
    for (Form form : {PUSH, SIGNAL}) check_job(3, 3, form);
    REQUIRE(oshmem::transfer::network.requests == 0, "mapped peers went through the hooks");
    check_job(2, 1, AUTO);
    check_job(5, 3, AUTO);
    REQUIRE(oshmem::transfer::network.requests > 1000, "the hooks were hardly used");
    Setup two(2, 2, AUTO);
    two.world = two.job.add_team({0, 1}, AUTO, 64, ROUNDS_BYTES);
    two.run("flags", 6, [&](u32 pe, u64* report) { flags_come_round(two.shmem(pe), (int*)two.dest[pe], (int*)two.source[pe], report); });
    for (Form form : {AUTO, SIGNAL}) {
        for (u32 misalignment : {0, 1}) check_links(form, misalignment);
    }
    check_broadcast_to_other_places();
    check_rounds();
    check_failures();
    for (Form form : {AUTO, PUSH, SIGNAL}) check_calls_that_differ(3, form);
    for (u32 island_size : {1, 2}) check_calls_that_differ(island_size, AUTO);
    puts("all matched");
}
