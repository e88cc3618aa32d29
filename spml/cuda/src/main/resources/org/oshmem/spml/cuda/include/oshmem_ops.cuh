// The types and operations of reductions. They give the same results as the host's.
#pragma once

#include "oshmem_base.cuh"

struct __half;
struct __nv_bfloat16;

namespace oshmem {

// For programs without CUDA's own headers, whose __half and __nv_bfloat16 serve as well.
struct half { u16 bits; };
struct bfloat16 { u16 bits; };

namespace detail {

// How elements of a type are stored, and the type in which they are combined.
template <class T, bool NARROW = (sizeof(T) < 4)>
struct Plain {
    using Stored = T;
    using Wide = T;
    static OSHMEM_FN Wide widen(Stored value) { return value; }
    static OSHMEM_FN Stored narrow(Wide value) { return value; }
};

template <class T>
struct Plain<T, true> {
    using Stored = T;
    using Wide = int;
    static OSHMEM_FN Wide widen(Stored value) { return value; }
    static OSHMEM_FN Stored narrow(Wide value) { return (T)value; }
};

template <class T> struct Number : Plain<T> {};

template <>
struct Number<half> {
    using Stored = u16;
    using Wide = float;
    static OSHMEM_FN float widen(u16 bits) { return from_half(bits); }
    static OSHMEM_FN u16 narrow(float value) { return to_half(value); }
};

template <>
struct Number<bfloat16> {
    using Stored = u16;
    using Wide = float;
    static OSHMEM_FN float widen(u16 bits) { return bit_cast<float>((u32)bits << 16); }
    static OSHMEM_FN u16 narrow(float value) {
        u32 bits = bit_cast<u32>(value);
        return value != value ? 0x7FC0 : (u16)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);  // to nearest, ties to even
    }
};

template <> struct Number<__half> : Number<half> {};
template <> struct Number<__nv_bfloat16> : Number<bfloat16> {};

template <class T> constexpr bool IS_FLOATING = T(0.5) != T(0);

// An operation on each element by itself.
template <class Op>
struct Elementwise {
    template <class T, int ELEMENTS>
    OSHMEM_FN void combine(T (&sum)[ELEMENTS], const T (&operand)[ELEMENTS]) const {
#pragma unroll
        for (int i = 0; i < ELEMENTS; i++) sum[i] = Op::apply(sum[i], operand[i]);
    }

    template <class T> OSHMEM_FN T finish(T sum, u32) const { return sum; }
};

}  // namespace detail

// Integers wrap round.
struct Sum : detail::Elementwise<Sum> {
    template <class T>
    static OSHMEM_FN T apply(T a, T b) {
        if constexpr (detail::IS_FLOATING<T>) return a + b;
        else return (T)((detail::Bits<T>)a + (detail::Bits<T>)b);
    }
};

struct Prod : detail::Elementwise<Prod> {
    template <class T>
    static OSHMEM_FN T apply(T a, T b) {
        if constexpr (detail::IS_FLOATING<T>) return a * b;
        else return (T)((detail::Bits<T>)a * (detail::Bits<T>)b);
    }
};

// A NaN wins, and -0 is less than +0.
struct Min : detail::Elementwise<Min> {
    template <class T>
    static OSHMEM_FN T apply(T a, T b) {
        using namespace detail;
        return a == b ? bit_cast<T>(bit_cast<Bits<T>>(a) | bit_cast<Bits<T>>(b)) : a < b || a != a ? a : b;
    }
};

struct Max : detail::Elementwise<Max> {
    template <class T>
    static OSHMEM_FN T apply(T a, T b) {
        using namespace detail;
        return a == b ? bit_cast<T>(bit_cast<Bits<T>>(a) & bit_cast<Bits<T>>(b)) : a > b || a != a ? a : b;
    }
};

// The sum divided by the number of members. Integers round towards zero.
struct Avg : Sum {
    template <class T> OSHMEM_FN T finish(T sum, u32 members) const { return sum / (T)members; }
};

struct And : detail::Elementwise<And> {
    template <class T> static OSHMEM_FN T apply(T a, T b) { return a & b; }
};

struct Or : detail::Elementwise<Or> {
    template <class T> static OSHMEM_FN T apply(T a, T b) { return a | b; }
};

struct Xor : detail::Elementwise<Xor> {
    template <class T> static OSHMEM_FN T apply(T a, T b) { return a ^ b; }
};

// On pairs of floating elements, with the real part first. The count is of elements, and even.
struct ComplexProd {
    template <class T, int ELEMENTS>
    OSHMEM_FN void combine(T (&product)[ELEMENTS], const T (&operand)[ELEMENTS]) const {
        static_assert(detail::IS_FLOATING<T>, "ComplexProd takes floating elements");
#pragma unroll
        for (int i = 0; i < ELEMENTS; i += 2) {
            T real = product[i] * operand[i] - product[i + 1] * operand[i + 1];
            product[i + 1] = product[i] * operand[i + 1] + product[i + 1] * operand[i];
            product[i] = real;
        }
    }

    template <class T> OSHMEM_FN T finish(T product, u32) const { return product; }
};

}  // namespace oshmem
