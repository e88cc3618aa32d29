package org.oshmem.transfer.ibgda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QPS_INIT;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QPS_RTR;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QPS_RTS;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QPT_RC;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_ACCESS_FLAGS;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_AV;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_DEST_QPN;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_MAX_DEST_RD_ATOMIC;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_MAX_QP_RD_ATOMIC;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_MIN_RNR_TIMER;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_PATH_MTU;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_PKEY_INDEX;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_PORT;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_RETRY_CNT;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_RNR_RETRY;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_RQ_PSN;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_SQ_PSN;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_STATE;
import static org.oshmem.transfer.ibgda.VerbsH.IBV_QP_TIMEOUT;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp$qp_num;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$ah_attr$dlid;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$ah_attr$grh$dgid;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$ah_attr$grh$hop_limit;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$ah_attr$grh$sgid_index;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$ah_attr$grh$traffic_class;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$ah_attr$is_global;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$ah_attr$port_num;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$ah_attr$sl;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$dest_qp_num;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$max_dest_rd_atomic;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$max_rd_atomic;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$min_rnr_timer;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$path_mtu;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$pkey_index;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$port_num;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$qp_access_flags;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$qp_state;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$retry_cnt;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$rnr_retry;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_attr$timeout;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_init_attr$cap$max_send_sge;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_init_attr$cap$max_send_wr;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_init_attr$qp_type;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_init_attr$recv_cq;
import static org.oshmem.transfer.ibgda.VerbsH.ibv_qp_init_attr$send_cq;

import com.sun.jna.Pointer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A reliable-connection queue pair with its completion queue. Both are destroyed when their {@link Nic} closes. */
final class Connection {
    /** What a site prescribes for traffic on its fabric. */
    record Service(int trafficClass, int level, int pkeyIndex) {}

    /**
     * Each of 8 tries times out after 4.096 µs times 2 to this power, so a dead peer shows after about half a minute.
     */
    private static final byte TIMEOUT = 20;

    private static final byte RETRIES = 7;
    private static final byte RNR_TIMER = 12;
    private static final byte HOPS = 64;

    final long queuePair;
    final long completionQueue;
    final int number;
    private final Nic nic;

    /**
     * Leaves {@code sq_sig_all} off, so that each request asks for its own completion. With it on, the NIC may deliver
     * a small result inside the completion entry and not to the request's buffer.
     */
    Connection(Nic nic, int depth) {
        this.nic = nic;
        this.completionQueue =
                nic.own(nic.verbs.make("ibv_create_cq", nic.context, depth, 0L, 0L, 0), "ibv_destroy_cq");
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = Library.struct(arena);
            attributes.set(JAVA_LONG, ibv_qp_init_attr$send_cq, completionQueue);
            attributes.set(JAVA_LONG, ibv_qp_init_attr$recv_cq, completionQueue);
            attributes.set(JAVA_INT, ibv_qp_init_attr$cap$max_send_wr, depth);
            attributes.set(JAVA_INT, ibv_qp_init_attr$cap$max_send_sge, 1);
            attributes.set(JAVA_INT, ibv_qp_init_attr$qp_type, IBV_QPT_RC);
            this.queuePair =
                    nic.own(nic.verbs.make("ibv_create_qp", nic.domain, attributes.address()), "ibv_destroy_qp");
        }
        this.number = new Pointer(queuePair).getInt(ibv_qp$qp_num);
    }

    void connect(Endpoint peer, int peersNumber, Service service) {
        Endpoint own = nic.port.endpoint();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = Library.struct(arena);
            byte reads = (byte) Math.min(own.reads(), peer.reads());
            attributes.set(JAVA_BYTE, ibv_qp_attr$port_num, (byte) nic.port.number());
            attributes.set(JAVA_SHORT, ibv_qp_attr$pkey_index, (short) service.pkeyIndex());
            attributes.set(JAVA_INT, ibv_qp_attr$qp_access_flags, Nic.REMOTE_ACCESS);
            moveToState(attributes, IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);

            attributes.set(JAVA_INT, ibv_qp_attr$path_mtu, Math.min(own.mtu(), peer.mtu()));
            attributes.set(JAVA_INT, ibv_qp_attr$dest_qp_num, peersNumber);
            attributes.set(JAVA_BYTE, ibv_qp_attr$max_dest_rd_atomic, reads);
            attributes.set(JAVA_BYTE, ibv_qp_attr$min_rnr_timer, RNR_TIMER);
            route(attributes, peer, service);
            moveToState(
                    attributes,
                    IBV_QPS_RTR,
                    IBV_QP_AV
                            | IBV_QP_PATH_MTU
                            | IBV_QP_DEST_QPN
                            | IBV_QP_RQ_PSN
                            | IBV_QP_MAX_DEST_RD_ATOMIC
                            | IBV_QP_MIN_RNR_TIMER);

            attributes.set(JAVA_BYTE, ibv_qp_attr$timeout, TIMEOUT);
            attributes.set(JAVA_BYTE, ibv_qp_attr$retry_cnt, RETRIES);
            attributes.set(JAVA_BYTE, ibv_qp_attr$rnr_retry, RETRIES);
            attributes.set(JAVA_BYTE, ibv_qp_attr$max_rd_atomic, reads);
            moveToState(
                    attributes,
                    IBV_QPS_RTS,
                    IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC);
        }
    }

    /** If either end demands a global route header, both send one. Every RoCE port does. */
    private void route(MemorySegment attributes, Endpoint peer, Service service) {
        attributes.set(JAVA_SHORT, ibv_qp_attr$ah_attr$dlid, (short) peer.lid());
        attributes.set(JAVA_BYTE, ibv_qp_attr$ah_attr$sl, (byte) service.level());
        attributes.set(JAVA_BYTE, ibv_qp_attr$ah_attr$port_num, (byte) nic.port.number());
        if (nic.port.endpoint().needsGrh() || peer.needsGrh()) {
            peer.gid().writeTo(attributes.asSlice(ibv_qp_attr$ah_attr$grh$dgid).asByteBuffer());
            attributes.set(JAVA_BYTE, ibv_qp_attr$ah_attr$is_global, (byte) 1);
            attributes.set(JAVA_BYTE, ibv_qp_attr$ah_attr$grh$sgid_index, (byte) nic.port.gidIndex());
            attributes.set(JAVA_BYTE, ibv_qp_attr$ah_attr$grh$hop_limit, HOPS);
            attributes.set(JAVA_BYTE, ibv_qp_attr$ah_attr$grh$traffic_class, (byte) service.trafficClass());
        }
    }

    private void moveToState(MemorySegment attributes, int state, int fields) {
        attributes.set(JAVA_INT, ibv_qp_attr$qp_state, state);
        nic.verbs.run("ibv_modify_qp", queuePair, attributes.address(), IBV_QP_STATE | fields);
    }
}
