package org.oshmem.transfer.ibgda;

/** What {@code verbs.h} and {@code mlx5dv.h} define. A name with a {@code $} is the offset of a struct's field. */
@SuppressWarnings({"ConstantField", "IdentifierName"})
final class VerbsH {
    /** Room for any of these structs. */
    static final int STRUCT_BYTES = 1024;

    static final int IBV_ACCESS_LOCAL_WRITE = 1;
    static final int IBV_ACCESS_REMOTE_WRITE = 2;
    static final int IBV_ACCESS_REMOTE_READ = 4;
    static final int IBV_ACCESS_REMOTE_ATOMIC = 8;
    static final long ibv_mr$lkey = 36;
    static final long ibv_mr$rkey = 40;

    static final long ibv_device$ibdev_path = 408;
    static final long ibv_context$async_fd = 268;
    static final long ibv_device_attr$max_qp_rd_atom = 144;
    static final long ibv_device_attr$phys_port_cnt = 227;

    static final int IBV_EVENT_CQ_ERR = 0;
    static final int IBV_EVENT_QP_FATAL = 1;
    static final int IBV_EVENT_QP_REQ_ERR = 2;
    static final int IBV_EVENT_QP_ACCESS_ERR = 3;
    static final int IBV_EVENT_DEVICE_FATAL = 8;
    static final int IBV_EVENT_PORT_ERR = 10;
    static final long ibv_async_event$element = 0;
    static final long ibv_async_event$event_type = 8;

    static final int IBV_GID_TYPE_ROCE_V2 = 2;
    static final long ibv_gid_entry$gid_type = 24;
    static final long ibv_gid_entry$ndev_ifindex = 28;

    static final int IBV_PORT_ACTIVE = 4;
    static final int IBV_LINK_LAYER_ETHERNET = 2;
    static final int IBV_QPF_GRH_REQUIRED = 1;
    static final long ibv_port_attr$state = 0;
    static final long ibv_port_attr$active_mtu = 8;
    static final long ibv_port_attr$gid_tbl_len = 12;
    static final long ibv_port_attr$lid = 34;
    static final long ibv_port_attr$link_layer = 46;
    static final long ibv_port_attr$flags = 47;

    static final int IBV_QPT_RC = 2;
    static final long ibv_qp$qp_num = 52;
    static final long ibv_qp_init_attr$send_cq = 8;
    static final long ibv_qp_init_attr$recv_cq = 16;
    static final long ibv_qp_init_attr$cap$max_send_wr = 32;
    static final long ibv_qp_init_attr$cap$max_send_sge = 40;
    static final long ibv_qp_init_attr$qp_type = 52;

    static final int IBV_QPS_INIT = 1;
    static final int IBV_QPS_RTR = 2;
    static final int IBV_QPS_RTS = 3;
    static final int IBV_QP_STATE = 1;
    static final int IBV_QP_ACCESS_FLAGS = 1 << 3;
    static final int IBV_QP_PKEY_INDEX = 1 << 4;
    static final int IBV_QP_PORT = 1 << 5;
    static final int IBV_QP_AV = 1 << 7;
    static final int IBV_QP_PATH_MTU = 1 << 8;
    static final int IBV_QP_TIMEOUT = 1 << 9;
    static final int IBV_QP_RETRY_CNT = 1 << 10;
    static final int IBV_QP_RNR_RETRY = 1 << 11;
    static final int IBV_QP_RQ_PSN = 1 << 12;
    static final int IBV_QP_MAX_QP_RD_ATOMIC = 1 << 13;
    static final int IBV_QP_MIN_RNR_TIMER = 1 << 15;
    static final int IBV_QP_SQ_PSN = 1 << 16;
    static final int IBV_QP_MAX_DEST_RD_ATOMIC = 1 << 17;
    static final int IBV_QP_DEST_QPN = 1 << 20;
    static final long ibv_qp_attr$qp_state = 0;
    static final long ibv_qp_attr$path_mtu = 8;
    static final long ibv_qp_attr$dest_qp_num = 28;
    static final long ibv_qp_attr$qp_access_flags = 32;
    static final long ibv_qp_attr$ah_attr$grh$dgid = 56;
    static final long ibv_qp_attr$ah_attr$grh$sgid_index = 76;
    static final long ibv_qp_attr$ah_attr$grh$hop_limit = 77;
    static final long ibv_qp_attr$ah_attr$grh$traffic_class = 78;
    static final long ibv_qp_attr$ah_attr$dlid = 80;
    static final long ibv_qp_attr$ah_attr$sl = 82;
    static final long ibv_qp_attr$ah_attr$is_global = 85;
    static final long ibv_qp_attr$ah_attr$port_num = 86;
    static final long ibv_qp_attr$pkey_index = 120;
    static final long ibv_qp_attr$max_rd_atomic = 126;
    static final long ibv_qp_attr$max_dest_rd_atomic = 127;
    static final long ibv_qp_attr$min_rnr_timer = 128;
    static final long ibv_qp_attr$port_num = 129;
    static final long ibv_qp_attr$timeout = 130;
    static final long ibv_qp_attr$retry_cnt = 131;
    static final long ibv_qp_attr$rnr_retry = 132;

    static final int MLX5DV_OBJ_QP = 1;
    static final int MLX5DV_OBJ_CQ = 2;
    static final long mlx5dv_obj$qp$in = 0;
    static final long mlx5dv_obj$qp$out = 8;
    static final long mlx5dv_obj$cq$in = 16;
    static final long mlx5dv_obj$cq$out = 24;
    static final long mlx5dv_qp$dbrec = 0;
    static final long mlx5dv_qp$sq$buf = 8;
    static final long mlx5dv_qp$sq$wqe_cnt = 16;
    static final long mlx5dv_qp$sq$stride = 20;
    static final long mlx5dv_qp$bf$reg = 40;
    static final long mlx5dv_cq$buf = 0;
    static final long mlx5dv_cq$dbrec = 8;
    static final long mlx5dv_cq$cqe_cnt = 16;
    static final long mlx5dv_cq$cqe_size = 20;

    private VerbsH() {}
}
