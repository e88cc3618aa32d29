// One-sided operations. A remote operand is this PE's own address of symmetric memory. Counts and strides are in
// elements. A call without a group is the calling thread's alone.
#pragma once

#include "oshmem_ops.cuh"
#include "oshmem_route.cuh"

namespace oshmem {

// SET is a plain store where the word is mapped. In a job with a transfer, an ADD or any other atomic that is at work
// on the word at that moment can undo it.
enum class SignalOp { SET, ADD };

class Team;

// A context orders and completes its operations independently of other contexts. It owns no resource, so there is
// nothing to destroy.
class Context {
public:
    // This PE's number in the context's team. The context's calls take PE numbers of that team.
    OSHMEM_FN int my_pe() const { return (int)team_->me; }
    OSHMEM_FN int n_pes() const { return (int)pes_; }

    // A peer's part of an array, if loads and stores reach it; else null.
    template <class T>
    OSHMEM_FN T* ptr(T* symmetric, int pe) const {
        return (T*)target(symmetric, 0, pe).mapped;
    }

    template <class T>
    OSHMEM_FN void p(T* dest, detail::Like<T> value, int pe) const {
        route().put_word(target(dest, sizeof(T), pe), detail::bit_cast<detail::Bits<T>>(value));
    }

    template <class T>
    OSHMEM_FN T g(const T* source, int pe) const {
        detail::end_thread_if_aborted(*state_);
        return detail::bit_cast<T>(route().get_word<detail::Bits<T>>(target(source, sizeof(T), pe)));
    }

    // On return source may be reused; quiet completes the put.
    template <class Group, class T>
    OSHMEM_FN void put(Group group, T* dest, const T* source, u64 count, int pe) const {
        put_bytes(group, dest, source, count * sizeof(T), pe, true);
    }

    // May use source until the next quiet.
    template <class Group, class T>
    OSHMEM_FN void put_nbi(Group group, T* dest, const T* source, u64 count, int pe) const {
        put_bytes(group, dest, source, count * sizeof(T), pe, false);
    }

    template <class Group, class T>
    OSHMEM_FN void get(Group group, T* dest, const T* source, u64 count, int pe) const {
        get_bytes(group, dest, source, count * sizeof(T), pe, true);
    }

    // The data may arrive as late as the next quiet.
    template <class Group, class T>
    OSHMEM_FN void get_nbi(Group group, T* dest, const T* source, u64 count, int pe) const {
        get_bytes(group, dest, source, count * sizeof(T), pe, false);
    }

    template <class Group, class T>
    OSHMEM_FN void iput(Group group, T* dest, const T* source, u64 dest_stride, u64 source_stride, u64 count, int pe) const {
        constexpr u32 width = sizeof(detail::Bits<T>);
        group.sync();
        if (count != 0) {
            route().put_elements(group, target(dest, ((count - 1) * dest_stride + 1) * width, pe), dest_stride * width,
                                 (const u8*)source, source_stride * width, width, count);
        }
        route().leave(group);
    }

    template <class Group, class T>
    OSHMEM_FN void iget(Group group, T* dest, const T* source, u64 dest_stride, u64 source_stride, u64 count, int pe) const {
        constexpr u32 width = sizeof(detail::Bits<T>);
        group.sync();
        if (count != 0) {
            route().get_elements(group, (u8*)dest, dest_stride * width,
                                 target(source, ((count - 1) * source_stride + 1) * width, pe), source_stride * width,
                                 width, count);
        }
        route().leave(group);
    }

    // A put, then one update of a 64-bit word: whoever sees the word change sees the data.
    template <class Group, class T, class Signal>
    OSHMEM_FN void put_signal(Group group, T* dest, const T* source, u64 count, Signal* signal, u64 value, SignalOp op,
                              int pe) const {
        put_signal_bytes(group, dest, source, count * sizeof(T), signal, value, op, pe, true);
    }

    template <class Group, class T, class Signal>
    OSHMEM_FN void put_signal_nbi(Group group, T* dest, const T* source, u64 count, Signal* signal, u64 value, SignalOp op,
                                  int pe) const {
        put_signal_bytes(group, dest, source, count * sizeof(T), signal, value, op, pe, false);
    }

    // Orders the group's earlier puts and atomics to each PE before its later ones.
    template <class Group = Thread>
    OSHMEM_FN void fence(Group group = {}) const {
        group.sync();
        if (group.rank() == 0) route().fence();
        route().leave(group);
    }

    // Completes the group's operations.
    template <class Group = Thread>
    OSHMEM_FN void quiet(Group group = {}) const {
        group.sync();
        if (group.rank() == 0) route().quiet();
        route().leave(group);
    }

#define OSHMEM_FOR_ONE_THREAD(name)                                            \
    template <class T, class... Rest>                                          \
    OSHMEM_FN void name(T* dest, const T* source, Rest... rest) const {        \
        name(Thread(), dest, source, rest...);                                 \
    }
    OSHMEM_FOR_ONE_THREAD(put)
    OSHMEM_FOR_ONE_THREAD(put_nbi)
    OSHMEM_FOR_ONE_THREAD(get)
    OSHMEM_FOR_ONE_THREAD(get_nbi)
    OSHMEM_FOR_ONE_THREAD(iput)
    OSHMEM_FOR_ONE_THREAD(iget)
    OSHMEM_FOR_ONE_THREAD(put_signal)
    OSHMEM_FOR_ONE_THREAD(put_signal_nbi)

    // Atomics take integers of 2, 4 or 8 bytes and, but for the bitwise ones, float and double. They order nothing.
#define OSHMEM_ATOMIC(plain, fetching, op)                                                                       \
    template <class T> OSHMEM_FN void plain(T* dest, detail::Like<T> value, int pe) const {                      \
        atomic<detail::op>(dest, value, value, pe, false);                                                       \
    }                                                                                                            \
    template <class T> OSHMEM_FN T fetching(T* dest, detail::Like<T> value, int pe) const {                      \
        return atomic<detail::op>(dest, value, value, pe, true);                                                 \
    }
    OSHMEM_ATOMIC(atomic_set, atomic_swap, SWAP)
    OSHMEM_ATOMIC(atomic_add, atomic_fetch_add, ADD)
    OSHMEM_ATOMIC(atomic_and, atomic_fetch_and, AND)
    OSHMEM_ATOMIC(atomic_or, atomic_fetch_or, OR)
    OSHMEM_ATOMIC(atomic_xor, atomic_fetch_xor, XOR)
#undef OSHMEM_ATOMIC

    template <class T> OSHMEM_FN void atomic_inc(T* dest, int pe) const { atomic_add(dest, 1, pe); }
    template <class T> OSHMEM_FN T atomic_fetch_inc(T* dest, int pe) const { return atomic_fetch_add(dest, 1, pe); }

    template <class T>
    OSHMEM_FN T atomic_fetch(const T* source, int pe) const {
        return atomic<detail::FETCH>((T*)source, T(), T(), pe, true);
    }

    template <class T>
    OSHMEM_FN T atomic_compare_swap(T* dest, detail::Like<T> expected, detail::Like<T> value, int pe) const {
        return atomic<detail::COMPARE_SWAP>(dest, value, expected, pe, true);
    }

    // The update of put_signal alone. Only a fence orders it behind earlier puts.
    template <class Signal>
    OSHMEM_FN void signal_op(Signal* signal, u64 value, SignalOp op, int pe) const {
        route().signal(signal_word(signal, pe), update_for(op), value);
    }

protected:
    friend class Team;

    OSHMEM_FN Context(const detail::TeamState* team, u32 channel)
        : state_(team->state), team_(team), pes_((u32)team->pes), channel_((u16)channel), is_world_(false) {}

    OSHMEM_FN detail::Route route() const { return {*state_, channel_}; }

    // CudaFunction.java fills these, for a kernel's first parameter.
    const detail::State* state_;
    const detail::TeamState* team_;
    u32 pes_;
    u16 channel_;
    bool is_world_;

private:
    OSHMEM_FN detail::Target target(const void* symmetric, u64 bytes, int pe) const {
        if ((u32)pe >= pes_) detail::fail(*state_, detail::BAD_PE, pe, pes_);
        return detail::Located(*state_, symmetric, bytes).on(is_world_ ? pe : team_->member(pe).world_pe);
    }

    template <class Signal>
    OSHMEM_FN detail::Target signal_word(Signal* signal, int pe) const {
        static_assert(sizeof(Signal) == 8, "a signal is a 64-bit word");
        return target(signal, 8, pe);
    }

    static OSHMEM_FN detail::AtomicOp update_for(SignalOp op) { return op == SignalOp::SET ? detail::SWAP : detail::ADD; }

    template <class Group>
    OSHMEM_FN void put_bytes(Group group, void* dest, const void* source, u64 bytes, int pe, bool blocking) const {
        group.sync();
        if (bytes != 0) route().put(group, target(dest, bytes, pe), (const u8*)source, bytes, blocking);
        route().leave(group);
    }

    template <class Group>
    OSHMEM_FN void get_bytes(Group group, void* dest, const void* source, u64 bytes, int pe, bool blocking) const {
        group.sync();
        if (bytes != 0) route().get(group, (u8*)dest, target(source, bytes, pe), bytes, blocking);
        route().leave(group);
    }

    template <class Group, class Signal>
    OSHMEM_FN void put_signal_bytes(Group group, void* dest, const void* source, u64 bytes, Signal* signal, u64 value,
                                    SignalOp op, int pe, bool blocking) const {
        detail::Target word = signal_word(signal, pe);
        group.sync();
        route().put_signal(group, bytes == 0 ? word : target(dest, bytes, pe), (const u8*)source, bytes, word,
                           update_for(op), value, blocking);
        route().leave(group);
    }

    template <detail::AtomicOp UPDATE, class T>
    OSHMEM_FN T atomic(T* dest, T operand, T expected, int pe, bool fetches) const {
        using namespace detail;
        static_assert(sizeof(T) >= 2, "there are no atomics on bytes");
        static_assert(!IS_FLOATING<T> || UPDATE <= ADD, "bitwise atomics take integers");
        if (fetches && UPDATE != ADD) end_thread_if_aborted(*state_);
        return bit_cast<T>(route().atomic(UPDATE == ADD && IS_FLOATING<T> ? FLOAT_ADD : UPDATE, target(dest, sizeof(T), pe),
                                          bit_cast<Bits<T>>(operand), bit_cast<Bits<T>>(expected), fetches));
    }
};

}  // namespace oshmem
