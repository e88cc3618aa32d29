// How a module of the simulated GPU tells its driver of a kernel.
#pragma once

#include <functional>
#include <utility>
#include <vector>

struct SimulatedKernel {
    const char* name;
    std::vector<unsigned long> sizes;
    std::function<void(unsigned blocks, unsigned threads, void** arguments)> run;
};

#ifdef SIMULATED_MODULE
template <class... Parameters>
SimulatedKernel describe(const char* name, void (*kernel)(Parameters...)) {
    return {name, {sizeof(Parameters)...}, [=](unsigned blocks, unsigned threads, void** arguments) {
        oshmem::detail::launch(blocks, threads, [=] {
            [&]<size_t... I>(std::index_sequence<I...>) { kernel(*(Parameters*)arguments[I]...); }(std::index_sequence_for<Parameters...>());
        });
    }};
}
#endif
