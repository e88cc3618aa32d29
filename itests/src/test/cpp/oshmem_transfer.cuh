// Transfer hooks that act like a slow network: a thread makes a PE's writes some time later, in order, and reads a
// non-blocking put's source only then. Non-blocking gets arrive at the next quiet.
#pragma once

#include <atomic>
#include <utility>

#include "host_job.h"
#include "oshmem_route.cuh"

namespace oshmem::transfer {

class Network {
public:
    std::atomic<u64> requests;

    void post(const State& state, std::function<void()> request, bool waits_for_quiet = false) {
        std::lock_guard lock(mutex_);
        requests++;
        (waits_for_quiet ? gets_ : writes_)[state.me].push_back(request);
    }

    void complete(u64 pe, bool gets_too) {
        std::lock_guard lock(mutex_);
        for (auto& request : std::exchange(writes_[pe], {})) request();
        for (auto& request : gets_too ? std::exchange(gets_[pe], {}) : Requests()) request();
    }

private:
    using Requests = std::vector<std::function<void()>>;
    static constexpr u32 MAX_PES = 8;

    std::mutex mutex_;
    Requests writes_[MAX_PES], gets_[MAX_PES];
    std::jthread deliverer_{[this](std::stop_token stop) {
        for (std::minstd_rand random; !stop.stop_requested(); relax()) complete(random() % MAX_PES, false);
    }};
};

inline Network network;

inline u8* address(const State& state, Remote remote) { return ((HostJob*)state.transfer)->address(remote); }

template <class Group>
void put(Group group, const State& state, u32, Remote dest, const u8* source, u64 bytes, bool blocking) {
    if (group.rank() != 0) return;
    std::vector<u8> copy(source, source + (blocking ? bytes : 0));
    network.post(state, [=, to = address(state, dest)] { memcpy(to, blocking ? copy.data() : source, bytes); });
}

template <class Group>
void get(Group group, const State& state, u32, u8* dest, Remote source, u64 bytes, bool blocking) {
    auto read = [=, from = address(state, source)] { memcpy(dest, from, bytes); };
    if (group.rank() == 0) blocking ? read() : network.post(state, read, true);
}

template <class Group>
void put_signal(Group group, const State& state, u32 channel, Remote dest, const u8* source, u64 bytes, Remote signal,
                AtomicOp op, u64 value, bool blocking) {
    put(group, state, channel, dest, source, bytes, blocking);
    if (group.rank() == 0) atomic(state, channel, signal, 8, op, value, 0, false);
}

inline void put_word(const State& state, u32 channel, Remote dest, u32 width, u64 bits) {
    put(Thread(), state, channel, dest, (const u8*)&bits, width, true);
}

inline u64 get_word(const State& state, u32, Remote source, u32 width) {
    u64 bits = 0;
    memcpy(&bits, address(state, source), width);
    return bits;
}

inline u64 atomic(const State& state, u32, Remote word, u32 width, AtomicOp op, u64 operand, u64 expected, bool fetches) {
    auto update = [=, at = address(state, word)]() -> u64 {
        return width == 2   ? atomic_update<u16>(op, (u16*)at, operand, expected)
               : width == 4 ? atomic_update<u32>(op, (u32*)at, operand, expected)
                            : atomic_update<u64>(op, (u64*)at, operand, expected);
    };
    if (fetches) return network.requests++, update();
    network.post(state, update);
    return 0;
}

inline bool is_installed() { return true; }
inline void fence(const State&, u32) {}
inline void quiet(const State& state, u32) { network.complete(state.me, true); }
inline void make_consistent(const State&) {}
inline void after_call(const State&) {}

}  // namespace oshmem::transfer
