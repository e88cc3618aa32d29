package org.oshmem.scoll.nccl;

import java.util.Arrays;

/** Sends and receives of bytes, which NCCL gets as one group. */
final class MessageBatch implements Communicator.Work {
    private static final int SENDS = 0;
    private static final int MEMBER = 1;
    private static final int ADDRESS = 2;
    private static final int BYTES = 3;
    private static final int FIELDS = 4;

    private long[] fields = new long[4 * FIELDS];
    private int end;

    void add(boolean sends, int member, long address, long bytes) {
        if (end == fields.length) {
            fields = Arrays.copyOf(fields, 2 * end);
        }
        fields[end + SENDS] = sends ? 1 : 0;
        fields[end + MEMBER] = member;
        fields[end + ADDRESS] = address;
        fields[end + BYTES] = bytes;
        end += FIELDS;
    }

    boolean isEmpty() {
        return end == 0;
    }

    void clear() {
        end = 0;
    }

    /** The group must be ended whatever happens. Its end reports an error of any call in it. */
    @Override
    public int issue(long comm, long stream) {
        int status = Nccl.ncclGroupStart();
        if (status != Nccl.SUCCESS) {
            return status;
        }
        for (int at = 0; at < end && (status == Nccl.SUCCESS || status == Nccl.IN_PROGRESS); at += FIELDS) {
            int member = (int) fields[at + MEMBER];
            status = fields[at + SENDS] != 0
                    ? Nccl.ncclSend(fields[at + ADDRESS], fields[at + BYTES], Nccl.UINT8, member, comm, stream)
                    : Nccl.ncclRecv(fields[at + ADDRESS], fields[at + BYTES], Nccl.UINT8, member, comm, stream);
        }
        int ending = Nccl.ncclGroupEnd();
        return status == Nccl.SUCCESS || status == Nccl.IN_PROGRESS ? ending : status;
    }
}
