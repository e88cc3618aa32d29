// Runs random groups of messages through exchange.cuh.
#include "exchange.cuh"
#include "host_job.h"
#include "state_layout.h"

namespace {

constexpr u64 SLOTS = 4, MAX_BYTES = 7 * CHUNK_BYTES, MAX_MESSAGES = 7, ROOM = MAX_BYTES + 16;
constexpr u64 PIPE_BYTES = sizeof(Pipe) + SLOTS * sizeof(Slot);

struct Setup {
    HostJob job;
    std::vector<u8*> pipes, sent, received;

    explicit Setup(u32 pes) : job(pes) {
        sent = job.add_region(pes * MAX_MESSAGES * ROOM);
        received = job.add_region(pes * MAX_MESSAGES * ROOM);
        pipes = job.add_region(pes * PIPE_BYTES);
    }

    struct Group {
        std::vector<Lane> lanes;
        std::vector<Message> messages;
    };

    // Its messages are those added to the group since the lane before.
    void end_lane(Group& group, u32 me, u32 peer, Lane::Kind kind, u32 warps) const {
        Lane before = group.lanes.empty() ? Lane{} : group.lanes.back();
        if (before.end_message == group.messages.size()) return;
        group.lanes.push_back({(Pipe*)(pipes[me] + peer * PIPE_BYTES), (Pipe*)(pipes[peer] + me * PIPE_BYTES), kind, peer,
                               before.end_warp + warps, (u32)group.messages.size()});
    }

    void run(const Group& group, u32 me) const {
        std::vector<u64> table((u64*)group.lanes.data(), (u64*)(group.lanes.data() + group.lanes.size()));
        table.insert(table.end(), (u64*)group.messages.data(), (u64*)(group.messages.data() + group.messages.size()));
        Exchange call{&job.state(me), SLOTS, 1, group.lanes.size()};
        if (!group.lanes.empty()) launch((group.lanes.back().end_warp + 1) / 2, 2 * WARP_LANES, [&] { exchange(call, table.data()); });
    }
};

// A message, as both of its ends know it.
struct Planned {
    u64 seed, width, bytes, sent_at, received_at, route;
};

std::vector<Planned> plan(u64 round, u32 from, u32 to) {
    std::mt19937_64 random(round * 100 + from * 10 + to);
    std::vector<Planned> messages(random() % (random() % 4 == 0 ? MAX_MESSAGES + 1 : 3));
    for (u64 i = 0; i < messages.size(); i++) {
        u64 width = 1 << random() % 4, bytes = random() % 5 == 0 ? 0 : random() % (MAX_BYTES >> random() % 2 * 4) / width * width;
        messages[i] = {random(), width, bytes, (to * MAX_MESSAGES + i) * ROOM + random() % 2 * width,
                       (from * MAX_MESSAGES + i) * ROOM + random() % 2 * width, random() % 3};
    }
    return messages;
}

void check_job(u32 pes) {
    Setup setup(pes);
    setup.job.on_every_pe([&](u32 me) {
        std::mt19937 own(me);
        u64 size = pes * MAX_MESSAGES * ROOM;
        for (u64 round = 0; round < 40; round++) {
            std::vector<u8> expected = random_bytes(round, me, size);
            std::ranges::copy(expected, setup.received[me]);
            Setup::Group group;
            for (u32 peer = 0; peer < pes; peer++) {
                bool copies = peer == me && round % 2 == 0;
                for (Planned& m : plan(round, me, peer)) {
                    u8* source = setup.sent[me] + m.sent_at;
                    std::ranges::copy(random_bytes(m.seed, 0, m.bytes), source);
                    u64 origins[] = {Message::IN_CHUNKS, Message::ADDRESS | (u64)source, 1ull << Message::SLOT_SHIFT | m.sent_at};
                    group.messages.push_back({copies ? setup.received[me] + m.received_at : source, m.bytes << 8 | m.width,
                                              copies ? (u64)source : origins[m.route]});
                }
                setup.end_lane(group, me, peer, copies ? Lane::COPY : Lane::SEND, 1 + own() % 3);
                for (Planned& m : plan(round, peer, me)) {
                    std::ranges::copy(random_bytes(m.seed, 0, m.bytes), &expected[m.received_at]);
                    if (!copies) group.messages.push_back({setup.received[me] + m.received_at, m.bytes << 8 | m.width, 0});
                }
                setup.end_lane(group, me, peer, Lane::RECEIVE, 1 + own() % 3);
            }
            setup.run(group, me);
            memset(setup.sent[me], 0, size);  // a peer that still read it would get these
            REQUIRE(memcmp(setup.received[me], expected.data(), size) == 0, "round %llu, PE %u of %u", round, me, pes);
        }
    });
    for (u64 i = 0; i < pes * pes; i++) {
        Pipe* pipe = (Pipe*)(setup.pipes[i / pes] + i % pes * PIPE_BYTES);
        REQUIRE(pipe->waiting == 0 && pipe->untaken == 0, "the counts for streams are off");
    }
}

void check_mismatch(u64 sent, u64 expected) {
    Setup setup(2);
    Watch watch = setup.job.until_fault([&](u32 me) {
        Setup::Group group{{}, {{setup.sent[me], (me == 0 ? sent : expected) << 8 | 1, Message::IN_CHUNKS}}};
        setup.end_lane(group, me, 1 - me, me == 0 ? Lane::SEND : Lane::RECEIVE, 2);
        setup.run(group, me);
    });
    REQUIRE(watch.fault == MESSAGES_DIFFER && watch.details[1] >> 8 == sent && watch.details[2] >> 8 == expected, "wrong fault");
}

}  // namespace

int main() {
    for (u32 pes : {1, 2, 3, 4}) check_job(pes);
    check_mismatch(8, 9);
    check_mismatch(MAX_BYTES, 8);
    check_mismatch(8, MAX_BYTES);
    puts("all matched");
}
