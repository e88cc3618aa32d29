// The arguments of a stream-ordered collective.
#pragma once

#include "oshmem_mailbox.cuh"

namespace oshmem::detail {

constexpr u32 MAX_PES = 32;

// StreamKernels.java fills these fields in order. Strides are in bytes.
struct StreamCall {
    enum Kind : u64 {
        ALLTOALL, FCOLLECT, BROADCAST, COLLECT, BARRIER, ALLTOALLV, GATHER, SCATTER,
        REDUCE, REDUCE_TO, REDUCE_SCATTER, INSCAN, EXSCAN
    };

    const State* state;
    u64 me, pes;
    u64 mailbox_cells;
    u64 kind, signature, width, count;
    u64 root_or_op;
    u64 dest_stride, source_stride;  // for ALLTOALLV, the arrays' lengths
    u8* own_dest;
    const u8* own_source;
    u32 world_pes[MAX_PES];
    u8* scratch[MAX_PES];  // DirectFlags, then the mailboxes
};

// The reduction operations of the Java API, chosen at run time. A kernel for each would take minutes to compile.
struct AnyOp {
    enum Code : u32 { SUM, PROD, MIN, MAX, AVG, MIN_UNSIGNED, MAX_UNSIGNED, AND, OR, XOR, COMPLEX_PROD };

    u32 code;

    template <class T, int ELEMENTS>
    OSHMEM_FN void combine(T (&sum)[ELEMENTS], const T (&operand)[ELEMENTS]) const {
        if (code == SUM || code == AVG) return Sum().combine(sum, operand);
        if (code == PROD) return Prod().combine(sum, operand);
        if constexpr (IS_FLOATING<T>) {
            if (code == COMPLEX_PROD) return ComplexProd().combine(sum, operand);
        } else if (code >= AND) {
            // a | b is (a & b) ^ (a ^ b).
            T both = code == XOR ? 0 : -1, either = code == AND ? 0 : -1;
#pragma unroll
            for (int i = 0; i < ELEMENTS; i++) sum[i] = (sum[i] & operand[i] & both) ^ ((sum[i] ^ operand[i]) & either);
            return;
        }
        // The rest are minima once some bits are flipped. The sign reverses the order of floating-point numbers, and makes
        // that of integers unsigned, also of narrow ones that were sign-extended. All bits reverse the order of integers.
        constexpr Bits<T> ALL = ~Bits<T>(0), SIGN = ~(ALL >> 1);
        Bits<T> flip = (code == MAX || code == MAX_UNSIGNED ? (IS_FLOATING<T> ? SIGN : ALL) : 0) ^ (code >= MIN_UNSIGNED ? SIGN : 0);
        auto flipped = [&](T value) { return bit_cast<T>(bit_cast<Bits<T>>(value) ^ flip); };
#pragma unroll
        for (int i = 0; i < ELEMENTS; i++) {
            T a = flipped(sum[i]), b = flipped(operand[i]);
            sum[i] = flipped(IS_FLOATING<T> ? Min::apply(a, b) : lesser(a, b));
        }
    }

    template <class T> OSHMEM_FN T finish(T sum, u32) const { return sum; }  // Fold divides an average itself
};

template <> inline constexpr bool MAY_AVERAGE<AnyOp> = true;
OSHMEM_FN bool is_average(AnyOp op) { return op.code == AnyOp::AVG; }

// The types of a reduction. One kernel serves a whole family, so that all but the arithmetic is compiled once for it.
// select passes the body an Identity of the call's type.
struct Integers {
    template <class Body>
    static OSHMEM_FN void select(const StreamCall& call, Body body) {
        u32 width = (u32)call.width;
        width == 4 ? body(Identity<int>()) : width == 8 ? body(Identity<i64>()) : width == 2 ? body(Identity<short>()) : body(Identity<signed char>());
    }
};

struct Floats {
    static constexpr u64 BFLOAT16 = 1ull << 32;  // in root_or_op, above the AnyOp::Code

    template <class Body>
    static OSHMEM_FN void select(const StreamCall& call, Body body) {
        u32 width = (u32)call.width;
        width == 4 ? body(Identity<float>())
        : width == 8 ? body(Identity<double>())
        : call.root_or_op & BFLOAT16 ? body(Identity<bfloat16>())
                                     : body(Identity<half>());
    }
};

// The words through which the direct algorithms synchronize. Where streams do the waiting, they use ready and done too.
struct DirectFlags {
    u64 ready[MAX_PES], done[MAX_PES];
    u64 calls;
    alignas(128) u64 finished_blocks;
    alignas(128) u64 next_tile;
};

}  // namespace oshmem::detail
