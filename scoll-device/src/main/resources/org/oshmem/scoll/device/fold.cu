// The arithmetic of scoll piped. Messages have brought the members' elements to this GPU, as rows.
#include "stream_call.cuh"

using namespace oshmem;
using namespace oshmem::detail;

struct FoldCall {
    // A reduction in two levels has a FIRST fold and a LAST. Between them halves are floats, so they are rounded once.
    enum Form : u64 { ONLY, FIRST, LAST, INSCAN, EXSCAN };

    u64 form, op;
    u8* dest;
    u8* rows;
    u64 stride, count;
    u64 own;  // the number of a row that lies at own_row instead
    u8* own_row;
    u64 elements;

    OSHMEM_FN u8* row(u64 number) const { return number == own ? own_row : rows + number * stride; }
    OSHMEM_FN u64 first_cell() const { return (u64)block_in_grid() * threads_in_block() + thread_in_block(); }
    OSHMEM_FN u64 cells_in_grid() const { return (u64)blocks_in_grid() * threads_in_block(); }
};

// A cell is read and written by one thread, so the result may replace a row.
template <class T>
OSHMEM_FN void fold_rows(const FoldCall& call) {
    constexpr u32 WIDTH = Fold<AnyOp, T>::ELEMENT_BYTES;
    Packed packed{WIDTH, WIDTH, call.elements * WIDTH};
    bool scans = call.form >= FoldCall::INSCAN;
#pragma unroll 1
    for (u64 cell = call.first_cell(); cell < cells_for(packed.bytes); cell += call.cells_in_grid()) {
        Fold<AnyOp, T> fold({(u32)call.op});
        u128 before = {0, 0};
#pragma unroll 1
        for (u64 row = 0; row < call.count; row++) {
            fold.add(packed.load(call.row(row), cell));
            if (!scans && row + 1 < call.count) continue;
            u128 after = fold.result();
            packed.store(scans ? call.row(row) : call.dest, cell, call.form == FoldCall::EXSCAN ? before : after);
            before = after;
        }
    }
}

// Folds halves into floats, or floats into halves. A thread takes two elements, which may be a complex number.
template <class T>
OSHMEM_FN void fold_halves(const FoldCall& call) {
    if (call.form != FoldCall::FIRST && call.form != FoldCall::LAST) return fold_rows<T>(call);
    bool widens = call.form == FoldCall::FIRST;
    AnyOp op{(u32)call.op};
#pragma unroll 1
    for (u64 first = 2 * call.first_cell(); first < call.elements; first += 2 * call.cells_in_grid()) {
        u64 last = lesser(first + 1, call.elements - 1);
        auto element = [&](u64 row, u64 i) { return widens ? Number<T>::widen(((u16*)call.row(row))[i]) : ((float*)call.row(row))[i]; };
        float sum[] = {element(0, first), element(0, last)};
#pragma unroll 1
        for (u64 row = 1; row < call.count; row++) {
            float operand[] = {element(row, first), element(row, last)};
            op.combine(sum, operand);
        }
        auto store = [&](u64 i, float value) {
            widens ? void(((float*)call.dest)[i] = value) : void(((u16*)call.dest)[i] = Number<T>::narrow(value));
        };
        store(last, sum[1]);
        store(first, sum[0]);
    }
}

#define KERNEL(name, body)                                                                           \
    extern "C" __global__ void __launch_bounds__(256) fold_##name(const __grid_constant__ FoldCall call) { \
        follow_stream();                                                                             \
        body(call);                                                                                  \
    }

KERNEL(float, fold_rows<float>)
KERNEL(double, fold_rows<double>)
KERNEL(int, fold_rows<int>)
KERNEL(long, fold_rows<long long>)
KERNEL(short, fold_rows<short>)
KERNEL(byte, fold_rows<signed char>)
KERNEL(fp16, fold_halves<oshmem::half>)
KERNEL(bf16, fold_halves<oshmem::bfloat16>)
