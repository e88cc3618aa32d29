// Our work-queue entries beside those that mlx5dv.h builds, byte for byte; and the layouts that Java fills.
#include <infiniband/mlx5dv.h>

#include "host_job.h"
#include "oshmem_ibgda.cuh"
#include "oshmem_transfer.cuh"
#include "transfer_layout.h"

namespace {

struct Theirs {
    mlx5_wqe_ctrl_seg control;
    mlx5_wqe_raddr_seg remote;
    alignas(16) u8 rest[48];
};

}  // namespace

int main() {
    std::mt19937_64 random(1);
    for (int trial = 0; trial < 2000; trial++) {
        u64 index = random() % 200000, queue = random() % (1 << 24), bytes = 1 + random() % (1 << 30), a = random(), b = random();
        Keyed remote{random(), (u32)random()}, local{random(), (u32)random()};
        bool completes = trial % 2;
        Theirs theirs;
        auto data_at = [&](int segment, u32 length) {
            mlx5dv_set_data_seg((mlx5_wqe_data_seg*)&theirs + segment, length, local.key, local.address);
        };
        auto compare = [&](Wqe ours, u8 opcode, u8 modifier, u8 segments) {
            mlx5dv_set_ctrl_seg(&theirs.control, (u16)index, opcode, modifier, queue, completes ? MLX5_WQE_CTRL_CQ_UPDATE : 0, segments, 0, 0);
            theirs.remote = {htobe64(remote.address), htobe32(remote.key), 0};
            ours.seal(index, queue, completes);
            REQUIRE(ours.count == segments && memcmp(ours.segments, &theirs, 16 * segments) == 0, "opcode %d, trial %d", opcode, trial);
            theirs = {};
        };
        theirs = {};
        compare(Wqe(), MLX5_OPCODE_NOP, 0, 1);
        data_at(2, bytes);
        compare(Wqe::transfer(Wqe::WRITE, remote, local, bytes), MLX5_OPCODE_RDMA_WRITE, 0, 3);
        data_at(2, bytes);
        compare(Wqe::transfer(Wqe::READ, remote, local, bytes), MLX5_OPCODE_RDMA_READ, 0, 3);

        std::vector<u8> payload = random_bytes(trial, 0, 1 + trial % Wqe::MAX_INLINE_BYTES);
        ((mlx5_wqe_inl_data_seg*)theirs.rest)->byte_count = htobe32(payload.size() | MLX5_INLINE_SEG);
        memcpy(theirs.rest + sizeof(mlx5_wqe_inl_data_seg), payload.data(), payload.size());
        compare(Wqe::inline_write(remote, payload.data(), payload.size()), MLX5_OPCODE_RDMA_WRITE, 0, 2 + (4 + payload.size() + 15) / 16);

        // The header has no struct for masked atomics. Those of 8 bytes are its plain one, once or twice.
        auto atomics = (mlx5_wqe_atomic_seg*)theirs.rest;
        atomics[0] = {htobe64(a), 0};
        data_at(3, 8);
        compare(Wqe::atomic(remote, 8, Masked::of(ADD, 8, a, 0), local), MLX5_OPCODE_ATOMIC_MASKED_FA, 9, 4);
        atomics[0] = {htobe64(a), htobe64(b)};
        atomics[1] = {~0ull, ~0ull};
        data_at(4, 8);
        compare(Wqe::atomic(remote, 8, Masked::of(COMPARE_SWAP, 8, a, b), local), MLX5_OPCODE_ATOMIC_MASKED_CS, 9, 5);
    }
    puts("all matched");
}
