// Gives every NaN the bits of Java's. It works on the bits, since floating-point instructions may choose their own.
template <class Bits>
__device__ void replace_nans(Bits* elements, unsigned long long count, Bits infinity, Bits nan) {
    unsigned long long step = (unsigned long long)gridDim.x * blockDim.x;
#pragma unroll 4
    for (unsigned long long i = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x; i < count; i += step) {
        if ((elements[i] << 1) > (infinity << 1)) elements[i] = nan;
    }
}

extern "C" __global__ void replace_float_nans(unsigned* elements, unsigned long long count) {
    replace_nans(elements, count, 0x7F800000u, 0x7FC00000u);
}

extern "C" __global__ void replace_double_nans(unsigned long long* elements, unsigned long long count) {
    replace_nans(elements, count, 0x7FF0000000000000ull, 0x7FF8000000000000ull);
}
