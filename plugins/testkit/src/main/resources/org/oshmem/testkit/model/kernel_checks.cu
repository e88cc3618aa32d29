// Kernels that check oshmem.cuh against a sequential model. They run on the GPU and, compiled as C++, on host threads.
// Each leaves in report[0] the first line whose check failed, and counts its checks in report[1].
#include "oshmem.cuh"

using namespace oshmem;

#define EXPECT(condition) expect(report, condition, __LINE__)

OSHMEM_FN void expect(u64* report, bool holds, int line) {
    if (!holds) detail::atomic_update<u64>(detail::COMPARE_SWAP, report, line, 0);
    if (Block().rank() == 0 || !holds) detail::atomic_update<u64>(detail::ADD, report + 1, 1);
}

OSHMEM_FN u64 mix(u64 x) {
    x = (x ^ x >> 31) * 0x9E3779B97F4A7C15ull + 1;
    return (x ^ x >> 29) * 0xBF58476D1CE4E5B9ull >> 7;
}

struct Dice {
    u64 state;
    OSHMEM_FN u32 below(u32 bound) { return (u32)(mix(++state) % bound); }
};

template <class T>
OSHMEM_FN T input(u64 seed, int pe, u64 index) {
    return (T)(mix(seed + ((u64)pe << 40) + index) % 1000003);
}

constexpr u32 MARGIN = 9;

// One random call. Both arrays have room for 3 * members * max_count + 2 * MARGIN elements.
template <class Group, class T, class Op>
__device__ __noinline__ void check_collective(Group group, Team team, T* dests, T* sources, u32 max_count, u64 seed, u64* report) {
    enum { SYNC, BARRIER, BROADCAST, FCOLLECT, ALLTOALL, ALLTOALLS, REDUCE, KINDS };
    Dice dice{seed};
    u32 kind = dice.below(KINDS), count = dice.below(8) == 0 ? 0 : dice.below(1 + (max_count >> dice.below(9)));
    int me = team.my_pe(), n = team.n_pes(), root = dice.below(n);
    u32 dest_stride = kind == ALLTOALLS ? 1 + dice.below(3) : 1, source_stride = kind == ALLTOALLS ? 1 + dice.below(3) : 1;
    u32 start = dice.below(2) * dice.below(MARGIN), length = (kind == BROADCAST || kind == REDUCE ? 1 : n) * count;
    bool in_place = (kind == BROADCAST || kind == REDUCE) && dice.below(3) == 0;
    T *dest = dests + start, *source = in_place ? dest : sources + dice.below(2) * dice.below(MARGIN);
    u32 extent = start + length * dest_stride + MARGIN;
    auto guard = [&](u32 i) { return input<T>(~seed, me, i); };

    for (u32 i = group.rank(); i < extent; i += group.size()) dests[i] = guard(i);
    group.sync();
    for (u32 i = group.rank(); i < length * source_stride; i += group.size()) source[i] = input<T>(seed, me, i);
    switch (kind) {
        case SYNC: team.sync(group); break;
        case BARRIER: team.barrier(group); break;
        case BROADCAST: team.broadcast(group, dest, source, count, root); break;
        case FCOLLECT: team.fcollect(group, dest, source, count); break;
        case ALLTOALL: team.alltoall(group, dest, source, count); break;
        case ALLTOALLS: team.alltoalls(group, dest, source, dest_stride, source_stride, count); break;
        default: team.reduce(group, Op(), dest, source, count);
    }
    // The source is free at once: a peer that still read it would get these zeros.
    for (u32 i = group.rank(); !in_place && i < length * source_stride; i += group.size()) source[i] = 0;

    bool right = true;
    for (u32 i = group.rank(); i < extent; i += group.size()) {
        u32 k = (i - start) / dest_stride;
        T expected = guard(i);
        if (kind > BARRIER && i >= start && (i - start) % dest_stride == 0 && k < length) {
            expected = kind == BROADCAST  ? input<T>(seed, root, k)
                       : kind == FCOLLECT ? input<T>(seed, k / count, k % count)
                       : kind == REDUCE   ? input<T>(seed, 0, k)
                                          : input<T>(seed, k / count, (me * count + k % count) * source_stride);
            for (int pe = 1; kind == REDUCE && pe < n; pe++) {
                T theirs = input<T>(seed, pe, k);
                expected = sizeof(T) < 8 ? (T)(expected + theirs) : theirs > expected ? theirs : expected;
            }
        }
        right &= dests[i] == expected;
    }
    EXPECT(right);
    group.sync();
}

// Scopes are 0 for the last thread, 1 for the last warp, and 2 for the block.
template <class Check>
OSHMEM_FN void in_scope(int scope, Check check) {
    u32 last = Block().size() - 1;
    if (scope == 2) check(Block());
    if (scope == 1 && Block().rank() - Warp().rank() + Warp().size() > last) check(Warp());
    if (scope == 0 && Block().rank() == last) check(Thread());
    Block().sync();
}

extern "C" __global__ void __launch_bounds__(512)
    collectives(Team team, int scope, u8* dest, u8* source, int max_count, int calls, u64 seed, u64* report) {
    in_scope(scope, [&](auto group) {
        using Group = decltype(group);
        for (int call = 0; call < calls; call++) {
            u64 own = mix(seed + call);
            own % 2 == 0 ? check_collective<Group, u8, Sum>(group, team, dest, source, max_count, own, report)
                         : check_collective<Group, double, Max>(group, team, (double*)dest, (double*)source, max_count, own, report);
        }
    });
    EXPECT(team.translate_pe(team.my_pe(), team) == team.my_pe() && team.translate_pe(team.n_pes(), team) == -1);
}

// Each round, every member writes to the next in one of the ways, and reads that back in another.
template <class Group>
__device__ __noinline__ void check_transfers(Group group, Shmem shmem, Team team, short* box, short* own, u64* signal,
                                             u32 max_count, u64* report) {
    Context context = team.create_context();
    int me = context.my_pe(), n = context.n_pes(), next = (me + 1) % n, previous = (me + n - 1) % n;
    Dice dice{7};
    for (u64 round = 1; round <= 20; round++) {
        u32 way = round % 5, count = round < 5 ? 0 : dice.below(1 + (max_count >> dice.below(7)));
        u32 stride = way == 4 ? 2 : 1;
        short *to = box + dice.below(MARGIN), *local = own + dice.below(MARGIN);
        for (u32 i = group.rank(); i < count; i += group.size()) local[i] = input<short>(round, me, i);
        switch (way) {
            case 0: context.put_signal(group, to, local, count, signal, round, SignalOp::SET, next); break;
            case 1: context.put_signal_nbi(group, to, local, count, signal, 1, SignalOp::ADD, next); break;
            case 2: context.put(group, to, local, count, next); break;
            case 3: context.put_nbi(group, to, local, count, next); break;
            default: context.iput(group, to, local, stride, 1, count, next);
        }
        if (way >= 2) {
            context.fence(group);
            if (group.rank() == 0) context.signal_op(signal, 1, SignalOp::ADD, next);
        }
        if (round % 2 == 0) shmem.wait_until(group, signal, Cmp::EQ, round);
        while (!shmem.test(group, signal, Cmp::GE, round)) detail::relax();
        bool right = true;
        for (u32 i = group.rank(); i < count; i += group.size()) right &= to[i * stride] == input<short>(round, previous, i);

        context.quiet(group);
        for (u32 i = group.rank(); i < count; i += group.size()) local[i] = 0;
        way == 4 ? context.iget(group, local, to, 1, stride, count, next)
        : way < 2 ? context.get(group, local, to, count, next)
                  : context.get_nbi(group, local, to, count, next);
        context.quiet(group);
        for (u32 i = group.rank(); i < count; i += group.size()) right &= local[i] == input<short>(round, me, i);
        EXPECT(right);
        team.on(context).barrier(group);
    }
}

extern "C" __global__ void __launch_bounds__(512)
    transfers(Shmem shmem, Team team, int scope, short* box, short* own, u64* signal, int max_count, u64* report) {
    in_scope(scope, [&](auto group) { check_transfers(group, shmem, team, box, own, signal, max_count, report); });
    EXPECT(shmem.signal_fetch(signal) == 20);
}

// Every thread of every PE counts on PE 0; then one goes through the other operations on the next PE.
template <class T>
OSHMEM_FN void check_atomics(Shmem shmem, T* words, u64* report) {
    int next = (shmem.my_pe() + 1) % shmem.n_pes();
    shmem.atomic_inc(words, 0);
    shmem.atomic_add(words, 2, 0);
    shmem.barrier_all(Block());
    EXPECT(shmem.atomic_fetch(words, 0) == (T)(3 * Block().size() * shmem.n_pes()));
    if (Block().rank() != 0) return;
    T* word = words + 1;
    shmem.atomic_set(word, 5, next);
    shmem.quiet();
    EXPECT(shmem.atomic_swap(word, 12, next) == 5);
    EXPECT(shmem.atomic_compare_swap(word, 11, 0, next) == 12);
    EXPECT(shmem.atomic_compare_swap(word, 12, 9, next) == 12);
    EXPECT(shmem.atomic_fetch_inc(word, next) == 9);
    EXPECT(shmem.atomic_fetch_add(word, -4, next) == 10);
    if constexpr (T(0.5) == 0) {
        EXPECT(shmem.atomic_fetch_or(word, 3, next) == 6);
        EXPECT(shmem.atomic_fetch_and(word, 13, next) == 7);
        EXPECT(shmem.atomic_fetch_xor(word, 12, next) == 5);
        shmem.atomic_xor(word, 15, next);
        shmem.quiet();
    }
    EXPECT(shmem.g(word, next) == 6 && shmem.g(word + 1, next) == 0);
}

// memory is 64 zeroed words.
extern "C" __global__ void __launch_bounds__(512) words(Shmem shmem, i64* memory, u64* report) {
    check_atomics(shmem, (short*)memory, report);
    check_atomics(shmem, (int*)(memory + 4), report);
    check_atomics(shmem, memory + 8, report);
    check_atomics(shmem, (float*)(memory + 12), report);
    check_atomics(shmem, (double*)(memory + 16), report);
    if (Block().rank() != 0) return;

    int me = shmem.my_pe(), next = (me + 1) % shmem.n_pes();
    i64 *flags = memory + 20, values[3] = {0, -7, 2};
    int all_but_first[3] = {1, 0, 0}, none[3] = {1, 1, 1};
    u64 found[3];
    EXPECT(shmem.ptr(flags, me) == flags);
    EXPECT(shmem.test_any(flags, 3, nullptr, Cmp::NE, 0) == Shmem::NONE);
    EXPECT(shmem.wait_until_any(flags, 3, none, Cmp::NE, 0) == Shmem::NONE);
    shmem.sync_all();
    shmem.p(flags + 1, -7, next);
    EXPECT(shmem.wait_until_any(flags, 3, nullptr, Cmp::LT, 0) == 1);
    EXPECT(!shmem.test_all(flags, 3, nullptr, Cmp::EQ, values));
    shmem.sync_all();
    i64 two = 2;
    shmem.put(flags + 2, &two, 1, next);
    shmem.wait_until_all(flags, 3, nullptr, Cmp::EQ, values);
    EXPECT(shmem.wait_until_some(flags, 3, found, all_but_first, Cmp::LE, 2) == 2 && found[0] == 1 && found[1] == 2);
    EXPECT(shmem.test_some(flags, 3, found, nullptr, Cmp::GT, 0) == 1 && found[0] == 2);
    EXPECT(shmem.signal_wait_until(flags + 2, Cmp::GE, 1) == 2);
    if (i64* theirs = shmem.ptr(flags, next)) EXPECT(theirs[1] == -7);

    // Setting a signal may take another way than atomics do, and must not overtake those before a fence.
    i64 *count = memory + 24, *signal = memory + 25;
    shmem.atomic_add(count, 3, next);
    shmem.signal_op(signal, 5, SignalOp::ADD, next);
    shmem.fence();
    shmem.signal_op(signal, 100, SignalOp::SET, next);
    EXPECT(shmem.signal_wait_until(signal, Cmp::GE, 100) == 100 && shmem.signal_fetch(count) == 3);
    shmem.barrier_all();
    EXPECT(shmem.signal_fetch(signal) == 100);
    EXPECT(!shmem.aborted());
}

// The mailboxes' flags come round after 65536 calls, and the cells of the first all-to-all must not pass for the last's.
// A team with an unmapped member has counters instead, whose steps come round after 256.
extern "C" __global__ void __launch_bounds__(512) flags_come_round(Shmem shmem, int* dest, int* source, u64* report) {
    constexpr int COUNT = 64;
    Block block;
    int period = 65536;
    for (int pe = 0; pe < shmem.n_pes(); pe++) period = shmem.ptr(dest, pe) ? period : 256;
    for (int lap = 0; lap < 2; lap++) {
        for (u32 i = block.rank(); i < COUNT * (u32)shmem.n_pes(); i += block.size()) source[i] = lap + 1;
        for (u32 start = detail::milliseconds(); shmem.my_pe() == 1 && detail::milliseconds() - start < 20;) detail::relax();
        shmem.world().alltoall(block, dest, source, COUNT);
        for (u32 i = block.rank(); i < COUNT * (u32)shmem.n_pes(); i += block.size()) EXPECT(dest[i] == lap + 1);
        for (int call = 1; lap == 0 && block.rank() == 0 && call < period; call++) shmem.sync_all();
        block.sync();
    }
}

// None of these ends unless the job fails.
extern "C" __global__ void __launch_bounds__(512) goes_wrong(Shmem shmem, int how, i64* symmetric, i64* other) {
    for (;;) {
        switch (how) {
            case 0: shmem.barrier_all(Block()); break;
            case 1: shmem.wait_until(Block(), symmetric, Cmp::EQ, -1); break;
            case 2: shmem.test(symmetric, Cmp::EQ, -1); break;
            case 3: shmem.p(symmetric, 0, shmem.n_pes()); break;
            case 4: shmem.put(other, symmetric, 1, 0); break;
            case 6:  // only the first thread waits, and only in a transfer
                if (Block().rank() == 0) shmem.p(symmetric, 0, 1);
                shmem.quiet(Block());
                break;
            default: shmem.world().fcollect(Block(), symmetric + 8, symmetric, 1 + shmem.my_pe() % 2);
        }
    }
}

// Every thread of PE 0 puts to a word of its own on the last PE, and now and then counts there.
extern "C" __global__ void __launch_bounds__(512) flood(Shmem shmem, i64* words, int each, u64* report) {
    int last = shmem.n_pes() - 1, threads = Block().size();
    for (int i = 1; shmem.my_pe() == 0 && i <= each; i++) {
        shmem.p(words + 1 + Block().rank(), i, last);
        shmem.fence();
        if (i % 8 == 0) shmem.atomic_inc(words, last);
    }
    shmem.barrier_all(Block());
    EXPECT(shmem.g(words, last) == threads * (each / 8) && shmem.g(words + 1 + Block().rank(), last) == each);
}

__device__ u8 unregistered[70001];

// Many pieces each way, from and to memory that is symmetric and memory that is not. Nothing completes the last put.
extern "C" __global__ void __launch_bounds__(512) bulk(Shmem shmem, u8* theirs, u8* own, u64* report) {
    Block block;
    int next = (shmem.my_pe() + 1) % shmem.n_pes(), bytes = sizeof unregistered;
    for (int way = 0; way < 4; way++) {
        u8 *from = way % 2 ? own : unregistered, *to = way / 2 ? own : unregistered;
        for (int i = block.rank(); i < bytes; i += block.size()) from[i] = input<u8>(way, next, i);
        shmem.put_nbi(block, theirs + 3, from, bytes, next);
        shmem.quiet(block);
        for (int i = block.rank(); i < bytes; i += block.size()) to[i] = 0;
        shmem.get_nbi(block, to, theirs + 3, bytes, next);
        shmem.quiet(block);
        bool right = true;
        for (int i = block.rank(); i < bytes; i += block.size()) right &= to[i] == input<u8>(way, next, i);
        EXPECT(right);
    }
    if (block.rank() == 0) shmem.p(theirs, 42, next);
}

// Puts that are long on their way: a blocking one frees its source, and no signal or fenced put overtakes one. To save
// time, only every so many bytes are marked, from the last one down.
extern "C" __global__ void __launch_bounds__(512) bulk_order(Shmem shmem, u8* theirs, u8* own, int bytes, u64* signal, u64* report) {
    constexpr int SPACING = 509;
    Block block;
    int me = shmem.my_pe(), n = shmem.n_pes(), next = (me + 1) % n, last = bytes - 1;
    auto each_mark = [&](auto action) {
        for (int i = last - SPACING * (int)block.rank(); i >= 0; i -= SPACING * block.size()) action(i);
    };
#pragma unroll 1
    for (u64 round = 1; round <= 3; round++) {
        auto expected = [&](int pe, int i) { return round == 3 && i == last ? (u8)~input<u8>(round, pe, i) : input<u8>(round, pe, i); };
        each_mark([&](int i) { own[i] = input<u8>(round, me, i); });
        if (round == 1) {
            shmem.put_signal(block, theirs, own, bytes, signal, round, SignalOp::SET, next);
        } else {
            round == 2 ? shmem.put(block, theirs, own, bytes, next) : shmem.put_nbi(block, theirs, own, bytes, next);
        }
        if (round != 3) each_mark([&](int i) { own[i] = 0; });
        shmem.fence(block);
        if (round != 1 && block.rank() == 0) {
            if (round == 3) shmem.p(theirs + last, expected(me, last), next);
            shmem.fence();
            shmem.signal_op(signal, 1, SignalOp::ADD, next);
        }
        shmem.wait_until(block, signal, Cmp::EQ, round);
        bool right = true;
        each_mark([&](int i) { right &= theirs[i] == expected((me + n - 1) % n, i); });
        shmem.quiet(block);
        shmem.get(block, own, theirs, bytes, next);
        each_mark([&](int i) { right &= own[i] == expected(me, i); });
        EXPECT(right);
        shmem.barrier_all(block);
    }
}
