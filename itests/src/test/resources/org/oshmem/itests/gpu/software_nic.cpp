// An mlx5 NIC in software, behind libibverbs' and libmlx5's own functions, for PEs that are threads of one process. It
// sees what hardware would: queues, records, doorbells and keys. It reads entries with mlx5dv.h's structs, and shares
// nothing with our encoder. It reaches memory through CUDA's driver, so it serves a real GPU too.
//
// As under adaptive routing, writes that are in flight together are placed out of order, but before a later read or
// atomic (mlx5dv_create_qp(3)). software_fabric.h has the ports. SOFTWARE_NIC may also hold:
//   big_endian      the byte order of 8-byte results
//   no_peermem      ibv_reg_mr refuses GPU memory; no_dmabuf does the same for ibv_reg_dmabuf_mr
//   untyped         a GID's type cannot be asked for
//   slow            it lets requests gather, and pauses between an atomic's read and its write
//   posted          its writes reach GPU memory only when it next reads from there (on the simulated driver only)
//   error_after=N   a queue executes N entries, and then its peer does not answer
//   fatal_after=N   a queue executes N entries, and then the device stops with only an asynchronous event
#include <dlfcn.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <map>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

#include "software_fabric.h"

#undef ibv_reg_mr
#undef ibv_query_port

namespace {

template <class T>
T* pages(u64 bytes, int fill = 0) {
    bytes = (bytes + getpagesize() - 1) / getpagesize() * getpagesize();
    return (T*)memset(aligned_alloc(getpagesize(), bytes), fill, bytes);
}

// Hands out pieces of shared pages, as rdma-core does with doorbells and their records.
struct Packer {
    char* next = nullptr;

    template <class T>
    T* take(u64 bytes) {
        if ((u64)next % getpagesize() == 0) next = pages<char>(1);
        return (T*)((next += bytes) - bytes);
    }
};

struct Context : ibv_context {
    Packer records, doorbells;
    int events = 0;  // the other end of the pipe async_fd

    const Port* port(int number) const {
        Device& own = *(Device*)device;
        return number >= 1 && number <= own.port_count ? &own.ports[number - 1] : nullptr;
    }

    void raise(ibv_event_type type, void* element) {
        ibv_async_event event{{(ibv_cq*)element}, type};
        if (write(events, &event, sizeof event) < 0) abort();
    }
};

int unacknowledged_events = 0;

struct Cq : ibv_cq {
    mlx5_cqe64* entries;
    uint32_t count, written = 0, *record;
    bool has_overrun = false;
};

struct Qp : ibv_qp {
    unsigned char* blocks;
    uint32_t count, peer = 0, *record;
    u64 *doorbell, heard = 0, executed = 0;
    uint16_t next = 0, limit = 0;
    bool is_broken = false;
    Path path;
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

    static bool is_on_gpu(u64 address) {
        constexpr int MEMORY_TYPE = 2, DEVICE = 2;
        u64 type = 0;
        return cuda("cuPointerGetAttribute", &type, MEMORY_TYPE, address) == 0 && type == DEVICE;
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
    struct Write { ibv_pd* target; u64 to, from, bytes; };
    std::vector<Write> in_flight;
    struct Posted { ibv_pd* target; u64 to; std::vector<char> data; };
    std::vector<Posted> posted;

    void copy(u64 to, u64 from, u64 bytes) { cuda("cuMemcpyAsync", to, from, bytes, stream); }

    void await_copies() {
        constexpr int NOT_READY = 600;
        while (cuda("cuStreamQuery", stream) == NOT_READY) sched_yield();
    }

    void place(Write write) {
        if (!option("posted") || !is_on_gpu(write.to)) return copy(write.to, write.from, write.bytes);
        posted.push_back({write.target, write.to, {(char*)write.from, (char*)write.from + write.bytes}});
    }

    void place_writes() {
        for (; !in_flight.empty(); in_flight.pop_back()) place(in_flight.back());
    }

    // On PCIe a read does not overtake the writes that take the same way.
    void prepare_to_read(ibv_pd* target, u64 address) {
        place_writes();
        if (posted.empty() || !is_on_gpu(address)) return;
        std::erase_if(posted, [&](Posted& each) { return each.target == target && memcpy((void*)each.to, each.data.data(), each.data.size()); });
    }

    void retire() {
        place_writes();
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

    // Queues take turns by chance, a few entries at a time. It reads options only while it has work, because between
    // jobs a test may add a variable, which frees what getenv is reading.
    bool step() {
        std::unique_lock lock(mutex);
        bool has_work = false;
        for (auto [number, qp] : queues) {
            if (u64 rung = __atomic_load_n(qp->doorbell, __ATOMIC_ACQUIRE); rung != qp->heard) {
                qp->heard = rung;
                if (be32toh(rung >> 32) >> 8 == number) qp->limit = be32toh(__atomic_load_n(qp->record + MLX5_SND_DBR, __ATOMIC_ACQUIRE));
            }
            has_work |= qp->next != qp->limit && !qp->is_broken;
            for (int turns = random() % 8; turns > 0 && qp->next != qp->limit && !qp->is_broken; turns--) take(*qp);
        }
        bool pauses = has_work && option("slow");
        retire();
        lock.unlock();
        if (pauses) usleep(100);
        return has_work;
    }

    void take(Qp& qp) {
        if (++qp.executed > number("fatal_after=", ~0ull)) {
            qp.is_broken = true;
            return ((Context*)qp.context)->raise(IBV_EVENT_DEVICE_FATAL, nullptr);
        }
        alignas(16) unsigned char entry[128];
        for (u64 i = 0; i < 2; i++) memcpy(entry + 64 * i, qp.blocks + 64 * ((qp.next + i) % qp.count), 64);
        auto& control = *(mlx5_wqe_ctrl_seg*)entry;
        uint32_t head = be32toh(control.opmod_idx_opcode), segments = be32toh(control.qpn_ds) & 0x3f, blocks = segments > 4 ? 2 : 1;
        uint8_t syndrome = 0;
        try {
            require(qp.state == IBV_QPS_RTS && (head >> 8 & 0xffff) == qp.next && be32toh(control.qpn_ds) >> 8 == qp.qp_num);
            require(segments >= 1 && segments <= 5 && blocks <= uint16_t(qp.limit - qp.next) && uint16_t(qp.limit - qp.next) <= qp.count);
            if (!queues.count(qp.peer) || queues[qp.peer]->peer != qp.qp_num || !qp.path.reaches(queues[qp.peer]->path) ||
                qp.executed > number("error_after=", ~0ull)) {
                throw Fault{MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR};
            }
            execute(qp, head & 0xff, head >> 24, entry, segments);
        } catch (Fault fault) {
            syndrome = fault.syndrome;
            qp.is_broken = true;
            if (syndrome == MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR) ((Context*)queues[qp.peer]->context)->raise(IBV_EVENT_QP_ACCESS_ERR, queues[qp.peer]);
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
        ibv_pd* theirs = queues[qp.peer]->pd;
        uint32_t first = be32toh(((mlx5_wqe_inl_data_seg*)(entry + 32))->byte_count);
        if (opcode == MLX5_OPCODE_RDMA_WRITE && first & MLX5_INLINE_SEG) {
            u64 bytes = first & ~MLX5_INLINE_SEG;
            require(segments == 2 + (4 + bytes + 15) / 16);
            return in_flight.push_back({theirs, remote(bytes), (u64)memcpy(slot, entry + 36, bytes), bytes});
        }
        u64 bytes = be32toh(data.byte_count), local = checked(qp, be64toh(data.addr), be32toh(data.lkey), false, bytes);
        require(bytes != 0);
        require(segments == 3 || (opcode != MLX5_OPCODE_RDMA_WRITE && opcode != MLX5_OPCODE_RDMA_READ));
        if (opcode == MLX5_OPCODE_RDMA_WRITE) return in_flight.push_back({theirs, remote(bytes), local, bytes});
        prepare_to_read(theirs, remote(bytes));
        if (opcode == MLX5_OPCODE_RDMA_READ) return place({qp.pd, local, remote(bytes), bytes});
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
        if (option("slow")) usleep(50);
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
        // It holds only as many as ibv_create_cq has promised.
        if (!cq.has_overrun && ((cq.written - be32toh(__atomic_load_n(cq.record, __ATOMIC_ACQUIRE))) & 0xffffff) >= (uint32_t)cq.cqe) {
            cq.has_overrun = true;
            ((Context*)cq.context)->raise(IBV_EVENT_CQ_ERR, &cq);
        }
        if (cq.has_overrun) return;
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

ibv_mr* register_memory(ibv_pd* pd, u64 address, u64 bytes, int access) {
    if (access != 15) return errno = EINVAL, nullptr;
    std::lock_guard lock(nic().mutex);
    uint32_t key = nic().numbers += 2;
    return nic().keys[key] = nic().keys[key + 1] = new ibv_mr{nullptr, pd, (void*)address, bytes, 0, key, key + 1};
}

}  // namespace

extern "C" {

ibv_device** ibv_get_device_list(int* count) { return list_devices(*count); }
void ibv_free_device_list(ibv_device** list) { delete[] list; }
const char* ibv_get_device_name(ibv_device* device) { return device->name; }
bool mlx5dv_is_supported(ibv_device* device) { return !((Device*)device)->ports[0].is("foreign"); }
ibv_pd* ibv_alloc_pd(ibv_context* context) { return new ibv_pd{context}; }
int ibv_dealloc_pd(ibv_pd* pd) { return delete pd, 0; }

// A real device also has events that are no errors, so one is waiting from the start.
ibv_context* ibv_open_device(ibv_device* device) {
    int ends[2];
    if (pipe(ends) != 0) return nullptr;
    Context* context = new Context();
    context->device = device;
    context->async_fd = ends[0];
    context->events = ends[1];
    context->raise(IBV_EVENT_CLIENT_REREGISTER, (void*)1);
    return context;
}

int ibv_close_device(ibv_context* context) {
    close(context->async_fd);
    close(((Context*)context)->events);
    return delete (Context*)context, 0;
}

int ibv_get_async_event(ibv_context* context, ibv_async_event* event) {
    if (read(context->async_fd, event, sizeof *event) != sizeof *event) return -1;
    return __atomic_add_fetch(&unacknowledged_events, 1, __ATOMIC_RELAXED), 0;
}

void ibv_ack_async_event(ibv_async_event*) { __atomic_sub_fetch(&unacknowledged_events, 1, __ATOMIC_RELAXED); }

// For tests. With a real device, destroying a queue waits for these.
int software_nic_unacknowledged_events() { return __atomic_load_n(&unacknowledged_events, __ATOMIC_RELAXED); }

int ibv_query_device(ibv_context* context, ibv_device_attr* limits) {
    limits->max_qp_rd_atom = 16;
    limits->phys_port_cnt = ((Device*)context->device)->port_count;
    return 0;
}

int ibv_query_port(ibv_context* context, uint8_t number, _compat_ibv_port_attr* compatible) {
    const Port* port = ((Context*)context)->port(number);
    if (!port) return EINVAL;
    ibv_port_attr& attributes = *(ibv_port_attr*)compatible;
    attributes.state = port->is("down") ? IBV_PORT_DOWN : IBV_PORT_ACTIVE;
    attributes.active_mtu = port->is("roce") ? IBV_MTU_1024 : IBV_MTU_4096;
    attributes.gid_tbl_len = Port::GIDS;
    attributes.lid = port->is("roce") ? 0 : port->lid;
    attributes.link_layer = port->is("roce") ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND;
    attributes.flags = port->is("roce") || port->is("grh") ? IBV_QPF_GRH_REQUIRED : 0;
    return 0;
}

// An empty entry is zeros.
int ibv_query_gid(ibv_context* context, uint8_t port, int index, ibv_gid* gid) {
    if ((uint32_t)index >= Port::GIDS) return errno = EINVAL, -1;
    ibv_gid_entry entry;
    ((Context*)context)->port(port)->find_gid(index, entry);
    return *gid = entry.gid, 0;
}

int _ibv_query_gid_ex(ibv_context* context, uint32_t port, uint32_t index, ibv_gid_entry* entry, uint32_t flags, size_t size) {
    if (option("untyped")) return EOPNOTSUPP;
    if (flags != 0 || size < sizeof *entry || index >= Port::GIDS) return EINVAL;
    return ((Context*)context)->port(port)->find_gid(index, *entry) ? 0 : ENODATA;
}

ibv_mr* ibv_reg_mr(ibv_pd* pd, void* address, size_t bytes, int access) {
    if (option("no_peermem") && Nic::is_on_gpu((u64)address)) return errno = EFAULT, nullptr;
    return register_memory(pd, (u64)address, bytes, access);
}

// It goes on using the memory's own address. The simulated driver's dma-buf says which that must be.
ibv_mr* ibv_reg_dmabuf_mr(ibv_pd* pd, uint64_t offset, size_t bytes, uint64_t address, int file, int access) {
    if (option("no_dmabuf")) return errno = EOPNOTSUPP, nullptr;
    struct stat facts;
    if (fstat(file, &facts) != 0) return nullptr;
    u64 start;
    bool is_simulated = pread(file, &start, sizeof start, 0) == sizeof start;
    if ((offset - address) % getpagesize() != 0 || (is_simulated && (start + offset != address || offset + bytes > (u64)facts.st_size))) {
        return errno = EINVAL, nullptr;
    }
    return register_memory(pd, address, bytes, access);
}

int ibv_dereg_mr(ibv_mr* mr) {
    std::lock_guard lock(nic().mutex);
    nic().keys.erase(mr->lkey);
    nic().keys.erase(mr->rkey);
    return delete mr, 0;
}

// The sizes are those of rdma-core's mlx5 provider: one spare completion, four blocks for a request, powers of two.
ibv_cq* ibv_create_cq(ibv_context* context, int entries, void*, ibv_comp_channel*, int) {
    Cq* cq = new Cq();
    cq->context = context;
    cq->record = ((Context*)context)->records.take<uint32_t>(64);
    cq->count = std::bit_ceil(entries + 1u);
    cq->cqe = cq->count - 1;
    cq->entries = pages<mlx5_cqe64>(64 * cq->count, MLX5_CQE_INVALID << 4);
    return cq;
}

ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* wanted) {
    if (wanted->qp_type != IBV_QPT_RC || wanted->sq_sig_all) return errno = EINVAL, nullptr;
    Qp* qp = new Qp();
    qp->pd = pd;
    qp->context = pd->context;
    qp->record = ((Context*)pd->context)->records.take<uint32_t>(64);
    qp->doorbell = ((Context*)pd->context)->doorbells.take<u64>(512);
    qp->send_cq = wanted->send_cq;
    qp->count = std::bit_ceil(4 * wanted->cap.max_send_wr);
    qp->blocks = pages<unsigned char>(64 * qp->count, 0xEE);
    std::lock_guard lock(nic().mutex);
    return nic().queues[qp->qp_num = nic().numbers += 2] = qp;
}

int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attributes, int fields) {
    std::lock_guard lock(nic().mutex);
    Path& path = ((Qp*)qp)->path;
    if (attributes->qp_state != qp->state + 1) return EINVAL;
    if (fields & IBV_QP_PORT) path.port = ((Context*)qp->context)->port(attributes->port_num);
    if (fields & IBV_QP_PKEY_INDEX) path.pkey_index = attributes->pkey_index;
    if (fields & IBV_QP_AV) path.to = attributes->ah_attr;
    if (!path.port || (fields & IBV_QP_AV && (((Context*)qp->context)->port(path.to.port_num) != path.port || !path.is_valid()))) return EINVAL;
    if (fields & IBV_QP_DEST_QPN) ((Qp*)qp)->peer = attributes->dest_qp_num;
    return qp->state = attributes->qp_state, 0;
}

// Their pages are left, as a test's process is short-lived.
int ibv_destroy_cq(ibv_cq*) { return 0; }

int ibv_destroy_qp(ibv_qp* qp) {
    std::lock_guard lock(nic().mutex);
    std::erase_if(nic().posted, [&](auto& each) { return each.target == qp->pd; });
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
