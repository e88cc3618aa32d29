// Checks which updates of a signal go through the transfer, in a job in which PE 0 maps PE 1 and not PE 2.
#include "oshmem_transfer.cuh"

int main() {
    HostJob job(3, 2);
    std::vector<u8*> parts = job.add_region(16);
    Route route{job.state(0), 0};
    Located start(job.state(0), parts[0], 16);
    const u8 data[8] = {};
    for (u32 pe = 0; pe < job.pes; pe++) {
        for (AtomicOp op : {SWAP, ADD}) {
            for (bool with_put : {false, true}) {
                u64* word = (u64*)parts[pe];
                *word = 1;
                u64 before = transfer::network.requests;
                with_put ? route.put_signal(Thread(), start.on(pe) + 8, data, 8, start.on(pe), op, 5, true)
                         : route.signal(start.on(pe), op, 5);
                route.quiet();
                bool is_store = transfer::network.requests == before;
                REQUIRE(is_store == (op == SWAP && job.maps(0, pe)), "operation %u on PE %u", op, pe);
                REQUIRE(*word == (op == SWAP ? 5 : 6), "operation %u on PE %u gave %llu", op, pe, *word);
            }
        }
    }
    puts("all matched");
}
