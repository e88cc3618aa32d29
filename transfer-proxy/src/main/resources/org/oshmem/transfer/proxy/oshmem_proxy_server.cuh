// The target's end of the proxy: a kernel of one block that runs one batch of commands after another.
// ServingKernel.java launches it and hands it the batches.
#pragma once
#include "oshmem_proxy.cuh"

namespace oshmem::detail {

// In pinned memory. Commands.java writes these.
struct ProxyCommand {
    u64 fields;
    u8 *on_gpu, *on_host;
    u64 operand, expected;

    OSHMEM_FN u32 kind() const { return fields & 15; }
    OSHMEM_FN AtomicOp op() const { return (AtomicOp)(fields >> 4 & 15); }
    OSHMEM_FN u32 width() const { return fields >> 8 & 15; }
    OSHMEM_FN bool follows_fence() const { return fields >> 12 & 1; }
    // In the first command of a step: how many may run at once.
    OSHMEM_FN u32 in_step() const { return fields >> 32; }
};

// The words in pinned memory through which the host and the kernel talk. An offer is a batch of commands that the host
// hands over. Offers and launches are numbered from 1.
struct ProxyDesk {
    static constexpr u32 COUNT_BITS = 16;

    u64 offered;  // the offer's number << COUNT_BITS | its number of commands
    alignas(128) u64 done;
    u64 started, left;
};

// The kernel exits when it has been idle, or has run, for this long. The driver waits for all kernels when it frees
// memory, and a user's grid may need the room that this block takes.
constexpr u64 PROXY_IDLE_NANOS = 300'000, PROXY_LIFE_NANOS = 5'000'000;

// Returns the first offer whose number is not seen, or ABORTED if it is time to exit.
OSHMEM_FN u64 await_offer(const ProxyDesk& desk, u64 seen, u64 born) {
    for (u64 since = nanoseconds(), now = since; now - since < PROXY_IDLE_NANOS && now - born < PROXY_LIFE_NANOS; now = nanoseconds()) {
        u64 offer = load_acquire(&desk.offered);  // pairs with the release in ServingKernel.offer
        if (offer >> ProxyDesk::COUNT_BITS != seen) return offer;
        relax();
    }
    return ABORTED;
}

template <class Word>
OSHMEM_FN void run_on_word(const ProxyCommand& command) {
    Word* word = (Word*)command.on_gpu;
    if (command.kind() == ProxyRequest::PUT_WORD) return store_relaxed(word, (Word)command.operand);
    if constexpr (sizeof(Word) > 1) {
        Word old = atomic_update<Word>(command.op(), word, (Word)command.operand, (Word)command.expected);
        if (command.kind() == ProxyRequest::FETCHING_UPDATE) store_relaxed((u64*)command.on_host, old);
    }
}

OSHMEM_FN void run_step(const State& state, const ProxyCommand* step) {
    Block block;
    if (step->follows_fence()) {
        // Publishes the earlier steps' writes; pairs with the acquire in the wait of a user's kernel.
        if (block.rank() == 0) memory_fence(state.many_gpus);
        block.sync();
    }
    bool puts = step->kind() == ProxyRequest::PUT;
    if (puts || step->kind() == ProxyRequest::GET) {
        copy_compactly(block.rank(), block.size(), puts ? step->on_gpu : step->on_host, puts ? step->on_host : step->on_gpu,
                       step->operand);
    } else {
        for (u32 i = block.rank(); i < step->in_step(); i += block.size()) {
            step[i].width() == 8   ? run_on_word<u64>(step[i])
            : step[i].width() == 4 ? run_on_word<u32>(step[i])
            : step[i].width() == 2 ? run_on_word<u16>(step[i])
                                   : run_on_word<u8>(step[i]);
        }
    }
    block.sync();
}

OSHMEM_FN void run_commands(const State& state, const ProxyCommand* all, u32 count) {
    constexpr u32 AT_ONCE = 256;  // no step crosses a multiple of this
    struct Staged { ProxyCommand commands[AT_ONCE]; };
    Staged& staged = shared_by_block<Staged>();
    Block block;
    for (u32 first = 0; first < count; first += AT_ONCE) {
        u32 many = lesser(count - first, AT_ONCE);
        copy_as<5, u64>(block.rank(), block.size(), (u8*)&staged, 8, (const u8*)(all + first), 8, many * sizeof(ProxyCommand) / 8);
        block.sync();
#pragma unroll 1
        for (u32 i = 0, in_step; i < many; i += in_step) {
            in_step = staged.commands[i].in_step();
            run_step(state, staged.commands + i);
        }
    }
}

}  // namespace oshmem::detail

extern "C" __global__ void __launch_bounds__(256)
oshmem_proxy_serve(const oshmem::detail::State* state, oshmem::detail::ProxyDesk* desk, const oshmem::detail::ProxyCommand* commands,
                   oshmem::u64 launch, oshmem::u64 seen) {
    using namespace oshmem;
    using namespace oshmem::detail;
    Block block;
    u64 born = nanoseconds();
    if (block.rank() == 0) store_relaxed(&desk->started, launch);
    for (;;) {
        u64 offer = from_first(block, block.rank() == 0 ? await_offer(*desk, seen, born) : 0);
        if (offer != ABORTED) {
            seen = offer >> ProxyDesk::COUNT_BITS;
            run_commands(*state, commands, offer & ((1 << ProxyDesk::COUNT_BITS) - 1));
        }
        if (block.rank() == 0) {
            memory_fence(true);  // publishes the effects and the answers; pairs with ServingKernel.read
            store_relaxed(offer == ABORTED ? &desk->left : &desk->done, offer == ABORTED ? launch : seen);
        }
        if (offer == ABORTED) return;
    }
}
