// An mlx5 NIC in software, behind libibverbs' and libmlx5's own functions, for PEs that are threads of one process. It
// sees what hardware would: queues, records, doorbells and keys. It reads entries with mlx5dv.h's structs, and shares
// nothing with our encoder. It reaches memory through CUDA's driver, so it serves a real GPU too.
//
// SOFTWARE_NIC may hold big_endian, down, no_peermem, and error_after=N for the entries that a queue may execute.
#include <dlfcn.h>
#include <infiniband/mlx5dv.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

#undef ibv_reg_mr
#undef ibv_query_port

namespace {

using u64 = uint64_t;

const char* option(const char* name) { return getenv("SOFTWARE_NIC") ? strstr(getenv("SOFTWARE_NIC"), name) : nullptr; }

template <class T>
T* pages(u64 bytes, int fill = 0) {
    bytes = (bytes + 4095) / 4096 * 4096;
    return (T*)memset(aligned_alloc(4096, bytes), fill, bytes);
}

struct Cq : ibv_cq {
    mlx5_cqe64* entries;
    uint32_t count, written = 0, *record = pages<uint32_t>(8);
};

struct Qp : ibv_qp {
    unsigned char* blocks;
    uint32_t count, peer = 0, *record = pages<uint32_t>(8);
    u64 *doorbell = pages<u64>(8), heard = 0, executed = 0;
    uint16_t next = 0, limit = 0;
    bool is_broken = false;
};

// A completion's syndrome.
struct Fault { uint8_t syndrome; };

// Never destroyed: the thread may outlast main.
struct Nic {
    std::mutex mutex;
    std::map<uint32_t, Qp*> queues;
    std::map<uint32_t, ibv_mr*> keys;
    uint32_t numbers = 0xabc000;
    std::minstd_rand random;
    void* stream = nullptr;

    template <class... Arguments>
    static int cuda(const char* function, Arguments... arguments) {
        static void* driver = dlopen("libcuda.so.1", RTLD_NOW);
        return ((int (*)(Arguments...))dlsym(driver, function))(arguments...);
    }

    // Made before any kernel runs.
    Nic() {
        void* context = nullptr;
        cuda("cuDevicePrimaryCtxRetain", &context, 0);
        cuda("cuCtxSetCurrent", context);
        cuda("cuStreamCreate", &stream, 1);
        cuda("cuMemHostAlloc", &stage, SLOTS * SLOT_BYTES, 0);
        std::thread([this, context] {
            cuda("cuCtxSetCurrent", context);
            for (u64 idle = 0;; idle < 2000 ? sched_yield() : usleep(200)) idle = step() ? 0 : idle + 1;
        }).detach();
    }

    // Waiting for a copy costs more than starting it, so a step waits once, and each entry in it has a slot of pinned memory.
    static constexpr u64 SLOT_BYTES = 64, SLOTS = 256;
    unsigned char* stage;
    struct Taken { Cq* cq; uint16_t index; uint8_t syndrome; bool completes; };
    std::vector<Taken> taken;

    void copy(u64 to, u64 from, u64 bytes) { cuda("cuMemcpyAsync", to, from, bytes, stream); }

    void await_copies() {
        constexpr int NOT_READY = 600;
        while (cuda("cuStreamQuery", stream) == NOT_READY) sched_yield();
    }

    void retire() {
        if (!taken.empty()) await_copies();
        for (Taken each : taken) {
            if (each.completes) complete(*each.cq, each.index, each.syndrome);
        }
        taken.clear();
    }

    u64 checked(ibv_qp& owner, u64 address, uint32_t key, bool is_remote, u64 bytes) {
        ibv_mr* mr = keys.count(key) ? keys[key] : nullptr;
        if (!mr || mr->pd != owner.pd || key != (is_remote ? mr->rkey : mr->lkey) || address - (u64)mr->addr > mr->length ||
            bytes > mr->length - (address - (u64)mr->addr)) {
            throw Fault{uint8_t(is_remote ? MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR : MLX5_CQE_SYNDROME_LOCAL_PROT_ERR)};
        }
        return address;
    }

    static void require(bool holds) {
        if (!holds) throw Fault{MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR};
    }

    // Queues take turns by chance, a few entries at a time.
    bool step() {
        std::lock_guard lock(mutex);
        bool has_work = false;
        for (auto [number, qp] : queues) {
            if (u64 rung = __atomic_load_n(qp->doorbell, __ATOMIC_ACQUIRE); rung != qp->heard) {
                qp->heard = rung;
                if (be32toh(rung >> 32) >> 8 == number) qp->limit = be32toh(__atomic_load_n(qp->record + MLX5_SND_DBR, __ATOMIC_ACQUIRE));
            }
            has_work |= qp->next != qp->limit && !qp->is_broken;
            for (int turns = random() % 8; turns > 0 && qp->next != qp->limit && !qp->is_broken; turns--) take(*qp);
        }
        retire();
        return has_work;
    }

    void take(Qp& qp) {
        alignas(16) unsigned char entry[128];
        for (u64 i = 0; i < 2; i++) memcpy(entry + 64 * i, qp.blocks + 64 * ((qp.next + i) % qp.count), 64);
        auto& control = *(mlx5_wqe_ctrl_seg*)entry;
        uint32_t head = be32toh(control.opmod_idx_opcode), segments = be32toh(control.qpn_ds) & 0x3f, blocks = segments > 4 ? 2 : 1;
        uint8_t syndrome = 0;
        try {
            require(qp.state == IBV_QPS_RTS && (head >> 8 & 0xffff) == qp.next && be32toh(control.qpn_ds) >> 8 == qp.qp_num);
            require(segments >= 1 && segments <= 5 && blocks <= uint16_t(qp.limit - qp.next) && uint16_t(qp.limit - qp.next) <= qp.count);
            const char* failing = option("error_after=");
            if (!queues.count(qp.peer) || queues[qp.peer]->peer != qp.qp_num || (failing && ++qp.executed > strtoull(failing + 12, nullptr, 10))) {
                throw Fault{MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR};
            }
            execute(qp, head & 0xff, head >> 24, entry, segments);
        } catch (Fault fault) {
            syndrome = fault.syndrome;
            qp.is_broken = true;
        }
        for (u64 i = 0; i < blocks; i++) memset(qp.blocks + 64 * ((qp.next + i) % qp.count), 0xEE, 64);
        taken.push_back({(Cq*)qp.send_cq, qp.next, syndrome, syndrome || control.fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE});
        qp.next += blocks;
        if (taken.size() == SLOTS) retire();
    }

    void execute(Qp& qp, uint32_t opcode, uint32_t modifier, unsigned char* entry, uint32_t segments) {
        if (opcode == MLX5_OPCODE_NOP) return require(segments == 1);
        unsigned char* slot = stage + taken.size() * SLOT_BYTES;
        auto& target = *(mlx5_wqe_raddr_seg*)(entry + 16);
        auto& data = *(mlx5_wqe_data_seg*)(entry + 16 * (segments - 1));
        auto remote = [&](u64 bytes) { return checked(*queues[qp.peer], be64toh(target.raddr), be32toh(target.rkey), true, bytes); };
        uint32_t first = be32toh(((mlx5_wqe_inl_data_seg*)(entry + 32))->byte_count);
        if (opcode == MLX5_OPCODE_RDMA_WRITE && first & MLX5_INLINE_SEG) {
            u64 bytes = first & ~MLX5_INLINE_SEG;
            require(segments == 2 + (4 + bytes + 15) / 16);
            return copy(remote(bytes), (u64)memcpy(slot, entry + 36, bytes), bytes);
        }
        u64 bytes = be32toh(data.byte_count), local = checked(qp, be64toh(data.addr), be32toh(data.lkey), false, bytes);
        require(bytes != 0);
        if (opcode == MLX5_OPCODE_RDMA_WRITE || opcode == MLX5_OPCODE_RDMA_READ) {
            require(segments == 3);
            return opcode == MLX5_OPCODE_RDMA_WRITE ? copy(remote(bytes), local, bytes) : copy(local, remote(bytes), bytes);
        }
        bool adds = opcode == MLX5_OPCODE_ATOMIC_MASKED_FA;
        require((adds || opcode == MLX5_OPCODE_ATOMIC_MASKED_CS) && bytes == (modifier == 8 ? 4u : modifier == 9 ? 8u : 0u));
        require(segments == (adds || bytes == 4 ? 4 : 5) && remote(bytes) % bytes == 0);
        auto field = [&](int i) -> u64 { return bytes == 4 ? be32toh(((uint32_t*)(entry + 32))[i]) : be64toh(((u64*)(entry + 32))[i]); };
        u64* words = (u64*)slot;
        words[0] = 0;
        copy((u64)words, remote(bytes), bytes);
        await_copies();
        u64 old = words[0];
        words[1] = adds ? masked_sum(old, field(0), field(1)) : (old ^ field(1)) & field(3) ? old : (old & ~field(2)) | (field(0) & field(2));
        if (words[1] != old) copy(remote(bytes), (u64)(words + 1), bytes);
        words[0] = bytes == 4 ? htobe32(old) : option("big_endian") ? htobe64(old) : old;
        copy(local, (u64)words, bytes);
    }

    static u64 masked_sum(u64 a, u64 b, u64 boundaries) {
        u64 sum = 0;
        for (u64 bit = 0, carry = 0; bit < 64; bit++) {
            u64 column = (a >> bit & 1) + (b >> bit & 1) + carry;
            sum |= (column & 1) << bit;
            carry = boundaries >> bit & 1 ? 0 : column >> 1;
        }
        return sum;
    }

    static void complete(Cq& cq, uint16_t index, uint8_t syndrome) {
        if (((cq.written - be32toh(__atomic_load_n(cq.record, __ATOMIC_ACQUIRE))) & 0xffffff) >= cq.count) abort();  // an overrun
        mlx5_cqe64& entry = cq.entries[cq.written % cq.count];
        entry.wqe_counter = htobe16(index);
        ((mlx5_err_cqe&)entry).syndrome = syndrome;
        uint8_t last = (syndrome ? MLX5_CQE_REQ_ERR : MLX5_CQE_REQ) << 4 | (cq.written++ / cq.count & MLX5_CQE_OWNER_MASK);
        __atomic_store_n(&entry.op_own, last, __ATOMIC_RELEASE);
    }
};

Nic& nic() {
    static Nic* only = new Nic();
    return *only;
}

ibv_device device;
ibv_device* devices[] = {&device, nullptr};

}  // namespace

extern "C" {

ibv_device** ibv_get_device_list(int* count) { return *count = 1, devices; }
void ibv_free_device_list(ibv_device**) {}
const char* ibv_get_device_name(ibv_device*) { return "software_0"; }
bool mlx5dv_is_supported(ibv_device*) { return true; }
ibv_context* ibv_open_device(ibv_device*) { return new ibv_context(); }
int ibv_close_device(ibv_context* context) { return delete context, 0; }
int ibv_query_device(ibv_context*, ibv_device_attr* limits) { return limits->max_qp_rd_atom = 16, 0; }
int ibv_query_gid(ibv_context*, uint8_t, int, ibv_gid*) { return 0; }
ibv_pd* ibv_alloc_pd(ibv_context*) { return new ibv_pd(); }
int ibv_dealloc_pd(ibv_pd* pd) { return delete pd, 0; }

int ibv_query_port(ibv_context*, uint8_t, _compat_ibv_port_attr* attributes) {
    ibv_port_attr& port = *(ibv_port_attr*)attributes;
    port.state = option("down") ? IBV_PORT_DOWN : IBV_PORT_ACTIVE;
    port.active_mtu = IBV_MTU_4096;
    port.lid = 7;
    return 0;
}

ibv_mr* ibv_reg_mr(ibv_pd* pd, void* address, size_t bytes, int access) {
    if (option("no_peermem") || access != 15) return errno = EFAULT, nullptr;
    std::lock_guard lock(nic().mutex);
    uint32_t key = nic().numbers += 2;
    return nic().keys[key] = nic().keys[key + 1] = new ibv_mr{nullptr, pd, address, bytes, 0, key, key + 1};
}

int ibv_dereg_mr(ibv_mr* mr) {
    std::lock_guard lock(nic().mutex);
    nic().keys.erase(mr->lkey);
    nic().keys.erase(mr->rkey);
    return delete mr, 0;
}

// Both queues are rounded up as the real ones are.
ibv_cq* ibv_create_cq(ibv_context*, int entries, void*, ibv_comp_channel*, int) {
    Cq* cq = new Cq();
    cq->count = std::bit_ceil(entries + 1u);
    cq->entries = pages<mlx5_cqe64>(64 * cq->count, MLX5_CQE_INVALID << 4);
    return cq;
}

ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* wanted) {
    if (wanted->qp_type != IBV_QPT_RC || wanted->sq_sig_all) return errno = EINVAL, nullptr;
    Qp* qp = new Qp();
    qp->pd = pd;
    qp->send_cq = wanted->send_cq;
    qp->count = std::bit_ceil(wanted->cap.max_send_wr);
    qp->blocks = pages<unsigned char>(64 * qp->count, 0xEE);
    std::lock_guard lock(nic().mutex);
    return nic().queues[qp->qp_num = nic().numbers += 2] = qp;
}

int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attributes, int fields) {
    std::lock_guard lock(nic().mutex);
    if (attributes->qp_state != qp->state + 1 || (fields & IBV_QP_AV && attributes->ah_attr.dlid != 7)) return EINVAL;
    if (fields & IBV_QP_DEST_QPN) ((Qp*)qp)->peer = attributes->dest_qp_num;
    return qp->state = attributes->qp_state, 0;
}

// Their pages are left, as a test's process is short-lived.
int ibv_destroy_cq(ibv_cq*) { return 0; }

int ibv_destroy_qp(ibv_qp* qp) {
    std::lock_guard lock(nic().mutex);
    return nic().queues.erase(qp->qp_num), 0;
}

int mlx5dv_init_obj(mlx5dv_obj* both, uint64_t kinds) {
    if (kinds != (MLX5DV_OBJ_QP | MLX5DV_OBJ_CQ)) return EINVAL;
    Qp& qp = *(Qp*)both->qp.in;
    Cq& cq = *(Cq*)both->cq.in;
    both->qp.out->dbrec = qp.record;
    both->qp.out->sq = {qp.blocks, qp.count, 64};
    both->qp.out->bf.reg = qp.doorbell;
    *both->cq.out = {cq.entries, cq.record, cq.count, 64};
    return 0;
}

}
