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

// Which NaN an operation yields depends on the GPU and on the order in which the compiler puts the operands. So narrow
// turns every NaN into the one that the host uses: positive, quiet, and with no payload.
template <>
struct Number<float> : Plain<float> {
    static OSHMEM_FN float narrow(float value) { return bit_cast<float>(value != value ? 0x7FC00000u : bit_cast<u32>(value)); }
};

template <>
struct Number<double> : Plain<double> {
    static OSHMEM_FN double narrow(double value) { return bit_cast<double>(value != value ? 0x7FF8ull << 48 : bit_cast<u64>(value)); }
};

template <>
struct Number<half> {
    using Stored = u16;
    using Wide = float;
    static OSHMEM_FN float widen(u16 bits) { return from_half(bits); }
    static OSHMEM_FN u16 narrow(float value) { return value != value ? 0x7E00 : to_half(value); }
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

// The sum divided by the number of members. Integers round towards zero. combine and finish alone give a wrong result
// if the sum overflows, so an algorithm uses detail::Average beside them.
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
        using detail::rounded_product;
        static_assert(detail::IS_FLOATING<T>, "ComplexProd takes floating elements");
#pragma unroll
        for (int i = 0; i < ELEMENTS; i += 2) {
            T real = rounded_product(product[i], operand[i]) - rounded_product(product[i + 1], operand[i + 1]);
            product[i + 1] = rounded_product(product[i], operand[i + 1]) + rounded_product(product[i + 1], operand[i]);
            product[i] = real;
        }
    }

    template <class T> OSHMEM_FN T finish(T product, u32) const { return product; }
};

namespace detail {

// Whether an operation of that type can be the average. If so, is_average says whether it is.
template <class Op> constexpr bool MAY_AVERAGE = false;
template <> inline constexpr bool MAY_AVERAGE<Avg> = true;
OSHMEM_FN bool is_average(Avg) { return true; }

// Keeps the average of one element from overflowing, in teams of up to 32,768 members. The algorithm passes each
// member's value through add, sums what that returns, and gives the sum to divide.
//
// This form is for 32 and 64 bits. It keeps a second, coarse sum that cannot overflow: of the upper halves of integers,
// or of floating-point values that are scaled down.
template <class T, bool NARROW = (sizeof(typename Number<T>::Stored) < 4)>
class Average {
public:
    OSHMEM_FN T add(T value) {
        if constexpr (IS_FLOATING<T>) coarse_ += rounded_product(value, (T)SCALE);
        else coarse_ += value >> HALF_BITS;
        return value;
    }

    OSHMEM_FN T divide(T sum, u32 members) const {
        T n = (T)members;
        if constexpr (IS_FLOATING<T>) {
            bool is_finite = sum - sum == 0;
            return (is_finite ? sum : coarse_) / (is_finite ? n : n * (T)SCALE);
        } else {
            // Long division in two digits. The sum has wrapped round, but still gives the sum of the lower halves.
            using Word = Bits<T>;
            constexpr bool IS_SIGNED = (T)-1 < (T)1;
            T upper = coarse_ / n;
            if constexpr (IS_SIGNED) upper -= coarse_ % n < 0;  // rounds down
            Word rest = (Word)sum - ((Word)upper * members << HALF_BITS);
            T floor = (T)(((Word)upper << HALF_BITS) + rest / members);
            if constexpr (IS_SIGNED) floor += floor < 0 && rest % members != 0;  // rounds towards zero
            return floor;
        }
    }

private:
    static constexpr int HALF_BITS = 4 * sizeof(T);
    static constexpr float SCALE = 0x1p-32f;

    T coarse_{};
};

// Small integers and half are summed in a type that has room to spare.
template <class T>
class Average<T, true> {
    using Wide = typename Number<T>::Wide;

public:
    OSHMEM_FN Wide add(Wide value) { return value; }
    OSHMEM_FN Wide divide(Wide sum, u32 members) const { return Avg().finish(sum, members); }
};

// A bfloat16 has the range of a float but 16 bits fewer, so it can be scaled down by as many with no loss.
template <>
class Average<bfloat16> {
public:
    OSHMEM_FN float add(float value) { return value * 0x1p-16f; }
    OSHMEM_FN float divide(float sum, u32 members) const { return sum / (members * 0x1p-16f); }
};

template <> class Average<__nv_bfloat16> : public Average<bfloat16> {};

}  // namespace detail
}  // namespace oshmem
