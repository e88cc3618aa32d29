// Runs the stream-ordered collectives, back to back and in each of the ways in which they are launched.
#include <barrier>

#include "host_job.h"
#include "stream_folds.cuh"
#include "stream_layout.h"
#include "stream_mailbox.cuh"
#include "stream_moves.cuh"

namespace {

constexpr u32 THREADS = 6, TILE_BYTES = 2 * 16 * THREADS, MAX_COUNT = 70, MAILBOX_CELLS = MAX_COUNT * 8 / 16 + 1;
constexpr u64 MARGIN = 40;
enum Way { MAILBOX, ONE_LAUNCH, SEVERAL_LAUNCHES, LED };
using Kind = StreamCall::Kind;

constexpr u64 KINDS = Kind::EXSCAN + 1, WAYS = LED + 1;

bool folds(u64 kind) { return kind >= Kind::REDUCE; }
bool gathers_or_scatters(u64 kind) { return kind == Kind::GATHER || kind == Kind::SCATTER; }
u64 tiles_of(const DirectCall& call) { return std::max(1ull, (call.count * call.width + TILE_BYTES - 1) / TILE_BYTES); }
u64 seed_for(Kind kind, Way way) { return way * KINDS + kind; }

struct Shorts {
    static void select(const StreamCall&, auto body) { body(Identity<short>()); }
};

// One random call, which is the same on every PE. Reductions are sums of shorts.
struct Case {
    u64 seed, kind, width, count, dest_stride, source_stride, root, dest_at, source_at, bytes;
    u32 pes_on_gpu, max_blocks;
    Way way;
    bool in_place;
    std::vector<std::vector<u64>> counts;

    Case(u64 seed, u32 pes) : seed(seed), counts(pes, std::vector<u64>(pes)) {
        std::mt19937_64 random(seed);
        kind = seed % KINDS;
        way = Way(seed / KINDS % WAYS);
        bool is_only_direct = kind == Kind::COLLECT || kind == Kind::ALLTOALLV || kind == Kind::REDUCE_TO || gathers_or_scatters(kind);
        if (way == MAILBOX && is_only_direct) way = ONE_LAUNCH;
        width = folds(kind) ? 2 : 1 << random() % 4;
        count = random() % 6 == 0 ? 0 : random() % (folds(kind) ? 4 * MAX_COUNT : MAX_COUNT);
        bool strided = kind == Kind::ALLTOALL && random() % 2;
        dest_stride = width * (strided ? 1 + random() % 3 : 1);
        source_stride = width * (strided ? 1 + random() % 3 : 1);
        root = random() % pes;
        in_place = (kind == Kind::BROADCAST || (folds(kind) && kind != Kind::REDUCE_SCATTER)) && random() % 3 == 0;
        dest_at = random() % 2 * (random() % 5) * width;
        source_at = in_place ? dest_at : random() % 2 * (random() % 5) * width;
        pes_on_gpu = 1 + random() % pes;
        max_blocks = random() % 2 ? 1 + random() % 3 : ~0u;
        bytes = 3 * pes * MAX_COUNT * 8 + 2 * MARGIN;
        for (auto& row : counts) {
            for (u64& each : row) each = random() % 3 * count / 2;
        }
    }

    std::vector<u8> source(u32 pe) const { return random_bytes(seed, pe, bytes); }
    std::vector<u8> dest_before(u32 pe) const { return in_place ? source(pe) : random_bytes(~seed, pe, bytes); }

    std::vector<u8> dest_after(u32 me) const {
        std::vector<u8> dest = dest_before(me);
        if ((kind == Kind::GATHER || kind == Kind::REDUCE_TO) && me != root) return dest;
        std::vector<short> sum(count);
        u64 next = 0;
        for (u32 pe = 0; pe < counts.size() && kind != Kind::BARRIER; pe++) {
            std::vector<u8> theirs = source(pe);
            u64 first = kind == Kind::ALLTOALL || kind == Kind::REDUCE_SCATTER ? me * count
                        : kind == Kind::ALLTOALLV ? std::accumulate(&counts[pe][0], &counts[pe][me], 0ull)
                                                  : 0;
            for (u32 before = 0; kind == Kind::SCATTER && before < me; before++) first += counts[before][0];
            u64 length = kind == Kind::ALLTOALLV                         ? counts[pe][me]
                         : kind == Kind::COLLECT || kind == Kind::GATHER ? counts[pe][0]
                         : kind == Kind::SCATTER                         ? counts[me][0]
                                                                         : count;
            bool is_from_root = kind == Kind::BROADCAST || kind == Kind::SCATTER;
            if ((is_from_root && pe != root) || (kind == Kind::INSCAN && pe > me) || (kind == Kind::EXSCAN && pe >= me)) continue;
            for (u64 i = 0; i < length; i++) {
                const u8* element = &theirs[source_at + (first + i) * source_stride];
                folds(kind) ? (void)(sum[i] += *(const short*)element) : (void)memcpy(&dest[dest_at + next++ * dest_stride], element, width);
            }
        }
        if (folds(kind)) std::copy(sum.begin(), sum.end(), (short*)&dest[dest_at]);
        return dest;
    }
};

struct Setup {
    HostJob job;
    std::vector<u8*> scratch, dest, source, counts;
    std::barrier<> streams;

    explicit Setup(u32 pes) : job(pes), streams(pes) {
        scratch = job.add_region(sizeof(DirectFlags) + MAILBOXES_START + 2 * pes * MAILBOX_CELLS * sizeof(Cell));
        dest = job.add_region(Case(0, pes).bytes);
        source = job.add_region(Case(0, pes).bytes);
        counts = job.add_region(16 * pes);
    }

    DirectCall describe(const Case& c, u32 me) const {
        bool variable = c.kind == Kind::ALLTOALLV;
        DirectCall call{{&job.state(me), me, job.pes, MAILBOX_CELLS, c.kind, (u32)c.seed << 1 | 1, c.width, c.count,
                         folds(c.kind) ? (u64)AnyOp::SUM : c.root, variable ? job.pes * c.count : c.dest_stride,
                         variable ? job.pes * c.count : c.source_stride}};
        for (u32 pe = 0; pe < job.pes; pe++) {
            call.world_pes[pe] = pe;
            call.scratch[pe] = scratch[pe];
            call.dest[pe] = dest[pe] + c.dest_at;
            call.source[pe] = (c.in_place ? dest : source)[pe] + c.source_at;
            if (variable) call.extra[pe] = (u64)counts[pe];
            if (!variable) call.extra[pe + 1] = call.extra[pe] + c.counts[pe][0] * c.width;
            call.extra[MAX_PES + pe] = (u64)counts[pe] + 8 * job.pes;
        }
        if (c.kind == Kind::REDUCE_TO) call.extra[0] = c.root;
        if (c.kind == Kind::BROADCAST) call.extra[0] = job.pes == 1 || c.pes_on_gpu < job.pes;
        call.own_dest = call.dest[me];
        call.own_source = call.source[me];
        u64 sharers = c.kind == Kind::BROADCAST ? std::max(1ull, job.pes - call.extra[0]) : folds(c.kind) && c.kind != Kind::REDUCE_SCATTER ? job.pes : 1;
        call.tiles = (tiles_of(call) + sharers - 1) / sharers;
        call.tile_bytes = TILE_BYTES;
        return call;
    }

    // The launches of DirectCollective.java.
    void run(DirectCall call, const Case& c) {
        u64 kind = call.kind, n = call.pes;
        if (c.way == MAILBOX) return launch(1, THREADS, [&] { folds(kind) ? mailbox_fold<Shorts>(call) : mailbox_move(call); });
        for (u32 pe = call.me; pe < (c.way == LED ? std::min(call.me + c.pes_on_gpu, n) : call.me + 1); pe++) call.served[call.served_count++] = pe;
        bool has_root = c.root >= call.me && c.root < call.me + call.served_count;
        u64 blocks = kind == Kind::BARRIER     ? 0
                     : kind == Kind::ALLTOALLV ? 2
                     : kind == Kind::ALLTOALL  ? call.tiles * n
                     : kind == Kind::BROADCAST && has_root && call.extra[0] ? tiles_of(call)
                                                                            : call.tiles;
        auto go = [&](u64 parts, u64 first, u64 end) {
            call.parts = parts;
            call.first_block = first;
            call.end_block = end;
            launch(std::clamp<u64>((end - first) * call.served_count + (parts & DirectCall::HEAR_LAST ? 1 : 0), 1, c.max_blocks), THREADS, [&] {
                if (folds(kind)) return direct_fold<Shorts>(call);
                if (kind == Kind::ALLTOALLV) return direct_alltoallv(call);
                c.dest_stride == c.width && c.source_stride == c.width ? direct_move(call) : direct_strided(call);
            });
        };
        if (c.way == ONE_LAUNCH) {
            go(DirectCall::TELL | DirectCall::HEAR_FIRST | DirectCall::FINISH, 0, blocks);
        } else if (c.way == SEVERAL_LAUNCHES) {
            u64 own = kind == Kind::ALLTOALL ? call.tiles : 0;
            go(DirectCall::TELL | DirectCall::HEAR_LAST, 0, own);
            bool finishes_apart = kind != Kind::ALLTOALLV && c.seed / KINDS / WAYS % 2;
            go(finishes_apart ? 0 : DirectCall::FINISH, own, blocks);
            if (finishes_apart) go(DirectCall::FINISH, 0, 0);
        } else {
            streams.arrive_and_wait();
            DirectFlags* flags = (DirectFlags*)scratch[call.me];
            if (call.me % c.pes_on_gpu == 0) {
                u64 calls = flags->calls;  // a job never mixes this way with the others, as this test does
                std::fill(flags->ready, flags->ready + n, call.signature);
                go(DirectCall::LEADS | DirectCall::HEAR_FIRST | DirectCall::FINISH, 0, blocks);
                flags->calls = calls;
            }
            streams.arrive_and_wait();
        }
    }
};

void check_job(u32 pes) {
    Setup setup(pes);
    setup.job.on_every_pe([&](u32 me) {
        for (u64 seed = pes * 1000; seed < pes * 1000 + (pes < 4 ? 4 : 1) * KINDS * WAYS; seed++) {
            Case c(seed, pes);
            std::ranges::copy(c.source(me), setup.source[me]);
            std::ranges::copy(c.dest_before(me), setup.dest[me]);
            u64* counts = (u64*)setup.counts[me];
            std::ranges::copy(c.counts[me], counts);
            setup.run(setup.describe(c, me), c);
            memset(setup.source[me], 0, c.bytes);  // a peer that still read it would get these
            REQUIRE(memcmp(setup.dest[me], c.dest_after(me).data(), c.bytes) == 0, "seed %llu, PE %u", seed, me);
            for (u32 pe = 0; c.kind == Kind::ALLTOALLV && pe < pes; pe++) REQUIRE(counts[pes + pe] == c.counts[pe][me], "seed %llu", seed);
        }
    });
}

// The busiest link must carry what the collective cannot do without, and no copy for every peer. Sizes are in blocks.
void check_links() {
    constexpr u32 PES = 4;
    struct Expected {
        Kind kind;
        u32 pes_on_gpu;
        double blocks;
    };
    Setup setup(PES);
    for (auto [kind, pes_on_gpu, blocks] : {Expected{Kind::BROADCAST, 1, 1}, {Kind::REDUCE, 1, 1.5}, {Kind::REDUCE_TO, 1, 1.5},
                                            {Kind::INSCAN, 1, 1.5}, {Kind::EXSCAN, 1, 1.5}, {Kind::REDUCE_SCATTER, 1, 3},
                                            {Kind::FCOLLECT, 1, 3}, {Kind::ALLTOALL, 1, 3},
                                            // A leader works for its own GPU only, so nothing goes out and back.
                                            {Kind::BROADCAST, 2, 4 / 3.0}, {Kind::REDUCE, 2, 2}, {Kind::ALLTOALL, 2, 4}}) {
        for (u32 misalignment : {0, 2}) {
            Case c(seed_for(kind, pes_on_gpu == 1 && misalignment == 0 ? ONE_LAUNCH : LED), PES);
            c.width = c.dest_stride = c.source_stride = 2;
            c.count = (kind == Kind::REDUCE_SCATTER || kind == Kind::FCOLLECT || kind == Kind::ALLTOALL ? 1 : PES * (PES - 1)) * TILE_BYTES / 2;
            c.in_place = false;
            c.source_at = 0;
            c.dest_at = misalignment;
            c.pes_on_gpu = pes_on_gpu;
            c.max_blocks = 2;
            Links links(setup.job, pes_on_gpu);
            setup.job.on_every_pe([&](u32 me) { links.watch(me, [&] { setup.run(setup.describe(c, me), c); }); });
            REQUIRE(links.busiest() == (u64)(blocks * 2 * c.count + 0.5), "kind %llu, %u PEs on a GPU: a link carried %llu bytes, and a block has %llu",
                    c.kind, pes_on_gpu, links.busiest(), 2 * c.count);
        }
    }
}

void check_fault(u64 seed, Fault expected, const std::function<void(DirectCall&, u64*)>& spoil) {
    Setup setup(2);
    Watch watch = setup.job.until_fault([&](u32 me) {
        Case c(seed, 2);
        c.count = 4;
        DirectCall call = setup.describe(c, me);
        spoil(call, (u64*)setup.counts[me]);
        setup.run(call, c);
    });
    REQUIRE(watch.fault == expected, "seed %llu gave %llu", seed, watch.fault);
    for (u8* dest : setup.dest) REQUIRE(std::count(dest, dest + 100, 0) == 100, "dest was written");
}

std::vector<u128> cells_from_hex(const char* hex) {
    std::vector<u128> cells(strlen(hex) / 2 / CELL_BYTES);
    for (u64 i = 0; i < cells.size() * CELL_BYTES; i++) ((u8*)cells.data())[i] = std::stoi(std::string(hex + 2 * i, 2), nullptr, 16);
    return cells;
}

// inputs holds one member's data after another's.
template <class T>
void check_fold(u32 op, const char* inputs, const char* result) {
    using Stored = typename Number<T>::Stored;
    std::vector<u128> all = cells_from_hex(inputs), expected = cells_from_hex(result);
    for (u64 cell = 0; cell < expected.size(); cell++) {
        Fold<AnyOp, T> fold({op});
        for (u64 at = cell; at < all.size(); at += expected.size()) fold.add(all[at]);
        u128 got = fold.result();
        for (u32 i = 0; op == AnyOp::COMPLEX_PROD && i < CELL_BYTES / sizeof(Stored); i++) {
            if (Number<T>::widen(((Stored*)&got)[i]) == 0) ((Stored*)&got)[i] = 0;  // the model has no -0 in these
        }
        REQUIRE(memcmp(&got, &expected[cell], CELL_BYTES) == 0, "%s: operation %u, cell %llu", __PRETTY_FUNCTION__, op, cell);
    }
}

// Kernels also have unsigned types, and larger teams.
template <class T>
void check_average(u32 members) {
    std::mt19937_64 random(members);
    for (T near : {std::numeric_limits<T>::max(), std::numeric_limits<T>::min(), T(0)}) {
        Fold<oshmem::Avg, T> fold({});
        __int128 sum = 0;
        for (u32 pe = 0; pe < members; pe++) {
            T value = near == 0 ? (T)random() : near ^ (T)(random() % 4);
            fold.add({(u64)value, 0});
            sum += value;
        }
        REQUIRE((T)fold.result().low == sum / members, "%s: %u members", __PRETTY_FUNCTION__, members);
    }
}

}  // namespace

int main() {
#include "fold_cases.h"
    for (u32 members : {3, 1000, 32767, 32768}) {
        for (auto check : {check_average<u16>, check_average<int>, check_average<u32>, check_average<i64>, check_average<u64>}) check(members);
    }
    for (u32 pes : {1, 2, 3, 5}) check_job(pes);
    check_links();
    for (u64 seed : {seed_for(Kind::ALLTOALL, MAILBOX), seed_for(Kind::REDUCE, MAILBOX), seed_for(Kind::ALLTOALL, ONE_LAUNCH),
                     seed_for(Kind::ALLTOALL, SEVERAL_LAUNCHES), seed_for(Kind::GATHER, SEVERAL_LAUNCHES)}) {
        check_fault(seed, CALLS_DIFFER, [](DirectCall& call, u64*) { call.signature += 2 * call.me; });
    }
    u64 alltoallv = seed_for(Kind::ALLTOALLV, ONE_LAUNCH);
    check_fault(alltoallv, BAD_COUNTS, [](DirectCall&, u64* counts) { counts[0] = -1, counts[1] = 1; });
    check_fault(alltoallv, BAD_COUNTS, [](DirectCall&, u64* counts) { counts[0] = 4, counts[1] = 5; });
    check_fault(alltoallv, DEST_TOO_SHORT, [](DirectCall&, u64* counts) { counts[0] = 5; });
    puts("all matched");
}
