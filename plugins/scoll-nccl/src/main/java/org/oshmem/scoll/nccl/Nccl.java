package org.oshmem.scoll.nccl;

import com.sun.jna.Structure;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** NCCL's functions and constants, as {@code nccl.h} names them. Handles and addresses are longs. */
final class Nccl {
    static final int SUCCESS = 0;
    static final int IN_PROGRESS = 7;

    static final int SUM = 0;
    static final int PROD = 1;
    static final int MAX = 2;
    static final int MIN = 3;

    static final int INT8 = 0;
    static final int UINT8 = 1;
    static final int INT32 = 2;
    static final int UINT32 = 3;
    static final int INT64 = 4;
    static final int UINT64 = 5;
    static final int FLOAT32 = 7;
    static final int FLOAT64 = 8;

    static final int UNIQUE_ID_BYTES = 128;

    private static final int CONFIG_BYTES = 24;
    private static final int CONFIG_MAGIC = 0xcafebeef;
    private static final int CONFIG_VERSION = 21400;

    /** {@code ncclUniqueId}, which NCCL takes by value. */
    @Structure.FieldOrder("internal")
    public static final class UniqueId extends Structure implements Structure.ByValue {
        public byte[] internal = new byte[UNIQUE_ID_BYTES];

        public UniqueId() {}
    }

    private Nccl() {}

    /** An {@code ncclConfig_t} in its first layout, which ends with {@code blocking}. NCCL fills in the later fields. */
    static byte[] nonBlockingConfig() {
        return ByteBuffer.allocate(CONFIG_BYTES)
                .order(ByteOrder.nativeOrder())
                .putLong(CONFIG_BYTES)
                .putInt(CONFIG_MAGIC)
                .putInt(CONFIG_VERSION)
                .putInt(0)
                .array();
    }

    /** NCCL's words for an error, and its last warning, which usually gives the cause. */
    static String describe(int status) {
        String warning = ncclGetLastError(0).strip();
        return ncclGetErrorString(status) + (warning.isEmpty() ? "" : ": " + warning);
    }

    static native String ncclGetErrorString(int status);

    static native String ncclGetLastError(long comm);

    static native int ncclGetUniqueId(byte[] id);

    static native int ncclCommInitRankConfig(long[] comm, int ranks, UniqueId id, int rank, byte[] config);

    static native int ncclCommGetAsyncError(long comm, int[] status);

    static native int ncclCommDestroy(long comm);

    static native int ncclCommAbort(long comm);

    static native int ncclGroupStart();

    static native int ncclGroupEnd();

    static native int ncclSend(long source, long count, int type, int peer, long comm, long stream);

    static native int ncclRecv(long dest, long count, int type, int peer, long comm, long stream);

    static native int ncclBroadcast(long source, long dest, long count, int type, int root, long comm, long stream);

    static native int ncclAllGather(long source, long dest, long count, int type, long comm, long stream);

    static native int ncclAllReduce(long source, long dest, long count, int type, int op, long comm, long stream);

    static native int ncclReduceScatter(long source, long dest, long count, int type, int op, long comm, long stream);

    static native int ncclReduce(
            long source, long dest, long count, int type, int op, int root, long comm, long stream);
}
