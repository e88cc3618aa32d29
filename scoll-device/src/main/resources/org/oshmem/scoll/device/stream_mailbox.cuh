// Small stream-ordered collectives: one block, and the same mailbox algorithms as inside kernels.
#pragma once

#include "stream_call.cuh"

namespace oshmem::detail {

struct StreamPeers {
    const StreamCall& call;

    OSHMEM_FN const State& state() const { return *call.state; }
    OSHMEM_FN u32 me() const { return (u32)call.me; }
    OSHMEM_FN u32 pes() const { return (u32)call.pes; }
    OSHMEM_FN int world_pe(u32 pe) const { return (int)call.world_pes[pe]; }
    OSHMEM_FN u8* scratch(u32 pe) const { return call.scratch[pe] + sizeof(DirectFlags); }
    OSHMEM_FN u8* own_scratch() const { return scratch(me()); }
    OSHMEM_FN u32 capacity() const { return (u32)call.mailbox_cells; }
};

OSHMEM_FN void mailbox_move(const StreamCall& call) {
    MailboxCall<Block, StreamPeers> mailbox(Block(), {call}, call.signature);
    if (call.kind == StreamCall::BARRIER) return (void)mailbox.sync();
    mailbox.move({(Move::Kind)call.kind, (u32)call.root_or_op, (u32)call.width, call.count, call.own_dest, call.dest_stride,
                  call.own_source, call.source_stride});
}

template <class Types>
OSHMEM_FN void mailbox_fold(const StreamCall& call) {
    u64 bytes = call.count * call.width;
    u64 members = call.kind == StreamCall::INSCAN ? call.me + 1 : call.kind == StreamCall::EXSCAN ? call.me : call.pes;
    MailboxCall<Block, StreamPeers> mailbox(Block(), {call}, call.signature);
    mailbox.send_operands({call.width, (u32)call.width, bytes}, call.own_source, call.kind == StreamCall::REDUCE_SCATTER ? bytes : 0);
    Types::select(call, [&](auto type) {
        mailbox.fold_operands(Fold<AnyOp, typename decltype(type)::type>({(u32)call.root_or_op}), call.own_dest, bytes, (u32)members);
    });
    mailbox.finish();
}

}  // namespace oshmem::detail
