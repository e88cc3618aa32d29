// Reduces one cell (16 bytes) of elements over the members. Every algorithm adds the members in the order of their
// numbers, so all algorithms give the same bits.
#pragma once

#include "oshmem_cell.cuh"
#include "oshmem_ops.cuh"

namespace oshmem::detail {

template <class Op, class T>
class Fold {
    using Stored = typename Number<T>::Stored;
    using Wide = typename Number<T>::Wide;
    static constexpr int ELEMENTS = CELL_BYTES / sizeof(Stored);

    struct Elements {
        Stored at[ELEMENTS];
    };

public:
    static constexpr u32 ELEMENT_BYTES = sizeof(Stored);

    OSHMEM_FN explicit Fold(Op op) : op_(op) {}

    OSHMEM_FN void add(u128 cell) {
        Elements elements = bit_cast<Elements>(cell);
        Wide operand[ELEMENTS];
#pragma unroll
        for (int i = 0; i < ELEMENTS; i++) operand[i] = Number<T>::widen(elements.at[i]);
        if constexpr (MAY_AVERAGE<Op>) {
            if (is_average(op_)) {
#pragma unroll
                for (int i = 0; i < ELEMENTS; i++) operand[i] = averages_[i].add(operand[i]);
            }
        }
        if (members_++ != 0) return op_.combine(sum_, operand);
#pragma unroll
        for (int i = 0; i < ELEMENTS; i++) sum_[i] = operand[i];
    }

    // Before the first add, the result is zeros.
    OSHMEM_FN u128 result() const {
        Wide finished[ELEMENTS];
#pragma unroll
        for (int i = 0; i < ELEMENTS; i++) finished[i] = op_.finish(sum_[i], members_);
        if constexpr (MAY_AVERAGE<Op>) {
            if (is_average(op_)) {
#pragma unroll
                for (int i = 0; i < ELEMENTS; i++) finished[i] = averages_[i].divide(sum_[i], members_);
            }
        }
        Elements elements;
#pragma unroll
        for (int i = 0; i < ELEMENTS; i++) elements.at[i] = Number<T>::narrow(finished[i]);
        return bit_cast<u128>(elements);
    }

private:
    Op op_;
    u32 members_ = 0;
    Wide sum_[ELEMENTS] = {};
    Average<T> averages_[ELEMENTS];
};

// Adds cell_of(pe) for each pe below count. It loads two cells before it uses either, so that their latencies overlap.
template <class Op, class T, class CellOf>
OSHMEM_FN void add_members(Fold<Op, T>& fold, u32 count, CellOf cell_of) {
#pragma unroll 1
    for (u32 pe = 0; pe < count; pe += 2) {
        u128 first = cell_of(pe), second = pe + 1 < count ? cell_of(pe + 1) : first;
#pragma unroll 1
        for (u32 k = 0; k < 2 && pe + k < count; k++, first = second) fold.add(first);
    }
}

}  // namespace oshmem::detail
