// What the simulated driver has for network cards. It is a part of simulated_cuda.cpp.
//
// SIMULATED_CUDA may also hold no_dmabuf.
#pragma once

// The dma-buf is a file of the range's size that starts with the range's address, which the software NIC checks.
extern "C" int cuMemGetHandleForAddressRange(int* file, u64 address, u64 bytes, int type, u64 flags) {
    constexpr int DMA_BUF_FD = 1, RANGE_START = 11;
    if (is_set("no_dmabuf")) return NOT_SUPPORTED;
    u64 first = 0, last = 0;
    if (type != DMA_BUF_FD || flags != 0 || (address | bytes) % getpagesize() != 0 || cuPointerGetAttribute(&first, RANGE_START, address) ||
        cuPointerGetAttribute(&last, RANGE_START, address + bytes - 1) || first != last) {
        return INVALID_VALUE;
    }
    *file = memfd_create("dmabuf", MFD_CLOEXEC);
    return write(*file, &address, sizeof address) < 0 || ftruncate(*file, bytes) != 0 ? INVALID_VALUE : 0;
}
