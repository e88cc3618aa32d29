// The handle of the calling PE, and the waits and tests on its own memory.
#pragma once

#include "oshmem_team.cuh"

namespace oshmem {

// Read as "word CMP value", in the word's own type.
enum class Cmp { EQ, NE, GT, GE, LT, LE };

namespace detail {

template <class T>
OSHMEM_FN bool compare(T word, Cmp cmp, T value) {
    switch (cmp) {
        case Cmp::EQ: return word == value;
        case Cmp::NE: return word != value;
        case Cmp::GT: return word > value;
        case Cmp::GE: return word >= value;
        case Cmp::LT: return word < value;
        default: return word <= value;
    }
}

// Words to wait on, with one value or a value each. A non-zero status leaves a word out.
template <class T, class Values>
struct WordSet {
    const T* words;
    u64 count;
    const int* status;
    Cmp cmp;
    Values values;

    static OSHMEM_FN T pick(T value, u64) { return value; }
    static OSHMEM_FN T pick(const T* each, u64 i) { return each[i]; }

    OSHMEM_FN bool includes(u64 i) const { return !status || status[i] == 0; }

    // Acquire pairs with the writer's fence, quiet or put_signal.
    OSHMEM_FN bool is_met(u64 i) const {
        return compare(bit_cast<T>(load_acquire((const Bits<T>*)words + i)), cmp, pick(values, i));
    }

    OSHMEM_FN bool is_empty() const {
        for (u64 i = 0; i < count; i++) {
            if (includes(i)) return false;
        }
        return true;
    }

    OSHMEM_FN bool all_are_met() const {
        for (u64 i = 0; i < count; i++) {
            if (includes(i) && !is_met(i)) return false;
        }
        return true;
    }

    // Lists at most limit of those that are met, and returns how many.
    OSHMEM_FN u64 list_met(u64* indices, u64 limit) const {
        u64 found = 0;
        for (u64 i = 0; i < count && found < limit; i++) {
            if (includes(i) && is_met(i)) indices[found++] = i;
        }
        return found;
    }
};

}  // namespace detail

// One PE, and its default context. Declare it as a kernel's first parameter, and the launch fills it in.
//
// When the job fails, a thread that is in a wait or a collective exits there. So, before long, does a thread that keeps
// calling test, g or a fetching atomic.
class Shmem : public Context {
public:
    // What wait_until_any and test_any return when they find no word.
    static constexpr u64 NONE = ~0ull;

    OSHMEM_FN Team world() const { return Team(team_, 0); }
    OSHMEM_FN Context create_context(u32 key = Block().index()) const { return world().create_context(key); }

    template <class Group = Thread> OSHMEM_FN void barrier_all(Group group = {}) const { world().barrier(group); }
    template <class Group = Thread> OSHMEM_FN void sync_all(Group group = {}) const { world().sync(group); }

    // Whether the job has failed: for a loop of your own that nothing else would end. It takes about a microsecond.
    OSHMEM_FN bool aborted() const { return detail::is_aborted(*state_); }

    // Waits and tests take this PE's own integers of 2, 4 or 8 bytes.
    template <class Group, class T>
    OSHMEM_FN void wait_until(Group group, const T* word, Cmp cmp, detail::Like<T> value) const {
        wait_until_all(group, word, 1, nullptr, cmp, value);
    }

    template <class T>
    OSHMEM_FN void wait_until(const T* word, Cmp cmp, detail::Like<T> value) const {
        wait_until(Thread(), word, cmp, value);
    }

    // values is one value, or an array of count. status may be null.
    template <class Group, class T, class Values>
    OSHMEM_FN void wait_until_all(Group group, const T* words, u64 count, const int* status, Cmp cmp, Values values) const {
        detail::WordSet<T, Values> set{words, count, status, cmp, values};
        bool arrived = true;
        for (u64 i = group.rank(); arrived && i < count; i += group.size()) {
            if (set.includes(i)) arrived = await([&] { return set.is_met(i); });
        }
        detail::rejoin(group, arrived);
        transfer::after_call(*state_);
    }

    template <class T, class Values>
    OSHMEM_FN void wait_until_all(const T* words, u64 count, const int* status, Cmp cmp, Values values) const {
        wait_until_all(Thread(), words, count, status, cmp, values);
    }

    template <class T, class Values>
    OSHMEM_FN u64 wait_until_any(const T* words, u64 count, const int* status, Cmp cmp, Values values) const {
        u64 index = NONE;
        await_some(detail::WordSet<T, Values>{words, count, status, cmp, values}, &index, 1);
        return index;
    }

    template <class T, class Values>
    OSHMEM_FN u64 wait_until_some(const T* words, u64 count, u64* indices, const int* status, Cmp cmp, Values values) const {
        return await_some(detail::WordSet<T, Values>{words, count, status, cmp, values}, indices, count);
    }

    // Gives the whole group one answer.
    template <class Group, class T>
    OSHMEM_FN bool test(Group group, const T* word, Cmp cmp, detail::Like<T> value) const {
        bool met = group.all(group.rank() != 0 || detail::WordSet<T, T>{word, 1, nullptr, cmp, value}.is_met(0));
        if (met && group.rank() == 0) route().after_wait();
        detail::rejoin(group, met || group.rank() != 0 || !detail::now_and_then() || !aborted());
        transfer::after_call(*state_);
        return met;
    }

    template <class T>
    OSHMEM_FN bool test(const T* word, Cmp cmp, detail::Like<T> value) const {
        return test(Thread(), word, cmp, value);
    }

    template <class T, class Values>
    OSHMEM_FN bool test_all(const T* words, u64 count, const int* status, Cmp cmp, Values values) const {
        return tested(detail::WordSet<T, Values>{words, count, status, cmp, values}.all_are_met());
    }

    template <class T, class Values>
    OSHMEM_FN u64 test_any(const T* words, u64 count, const int* status, Cmp cmp, Values values) const {
        u64 index = NONE;
        tested(detail::WordSet<T, Values>{words, count, status, cmp, values}.list_met(&index, 1));
        return index;
    }

    template <class T, class Values>
    OSHMEM_FN u64 test_some(const T* words, u64 count, u64* indices, const int* status, Cmp cmp, Values values) const {
        return tested(detail::WordSet<T, Values>{words, count, status, cmp, values}.list_met(indices, count));
    }

    // Returns the value that met the condition.
    template <class Signal>
    OSHMEM_FN Signal signal_wait_until(const Signal* signal, Cmp cmp, detail::Like<Signal> value) const {
        Signal seen;
        detail::rejoin(Thread(), await([&] { return detail::compare(seen = read_signal(signal), cmp, value); }));
        return seen;
    }

    template <class Signal>
    OSHMEM_FN Signal signal_fetch(const Signal* signal) const {
        Signal seen = read_signal(signal);
        route().after_wait();
        detail::end_thread_if_aborted(*state_);
        return seen;
    }

private:
    // Acquire pairs with the fence in put_signal.
    template <class Signal>
    static OSHMEM_FN Signal read_signal(const Signal* signal) {
        return detail::bit_cast<Signal>(detail::load_acquire((const u64*)signal));
    }

    template <class Condition>
    OSHMEM_FN bool await(Condition arrived) const {
        if (!detail::await(*state_, [] { return detail::ANY_PE; }, arrived)) return false;
        route().after_wait();
        return true;
    }

    template <class Set>
    OSHMEM_FN u64 await_some(const Set& set, u64* indices, u64 limit) const {
        u64 found = 0;
        if (!set.is_empty()) detail::rejoin(Thread(), await([&] { return (found = set.list_met(indices, limit)) != 0; }));
        return found;
    }

    OSHMEM_FN u64 tested(u64 met) const {
        met ? route().after_wait() : detail::end_thread_if_aborted(*state_);
        return met;
    }
};

}  // namespace oshmem
