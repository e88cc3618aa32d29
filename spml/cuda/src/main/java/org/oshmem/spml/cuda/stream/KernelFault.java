package org.oshmem.spml.cuda.stream;

import java.util.Map;

/** Turns the fault codes of {@code oshmem_watch.cuh} into messages for the user. */
public final class KernelFault {
    static final int BAD_PE = 1;
    static final int NOT_SYMMETRIC = 2;
    static final int NO_ROUTE = 3;
    static final int CALLS_DIFFER = 4;
    static final int MESSAGES_DIFFER = 5;
    static final int BAD_COUNTS = 6;
    static final int DEST_TOO_SHORT = 7;
    static final int NIC_ERROR = 8;

    /** The error codes in an mlx5 NIC's completion entries. */
    private static final Map<Long, String> SYNDROMES = Map.of(
            0x01L,
            "a bad length",
            0x02L,
            "a malformed request",
            0x04L,
            "a bad local key",
            0x05L,
            "an earlier error",
            0x12L,
            "a request that the peer refused",
            0x13L,
            "no access to the peer's memory",
            0x15L,
            "no answer from the peer");

    private KernelFault() {}

    static String describe(int me, long fault, long[] details) {
        long first = details[0];
        long second = details[1];
        long third = details[2];
        String kernel = "a kernel of PE " + me;
        return switch ((int) fault) {
            case BAD_PE -> kernel + " named PE " + first + "; it must be from 0 to " + (second - 1);
            case NOT_SYMMETRIC ->
                kernel + " used " + second + " bytes at 0x" + Long.toHexString(first)
                        + " as a remote operand, but they are not in the symmetric heap";
            case NO_ROUTE -> kernel + " addressed PE " + first + ", whose memory it does not map";
            case CALLS_DIFFER ->
                "collective calls differ: kernels or graphs of PE " + me + " and PE " + first
                        + " made different calls on a team";
            case MESSAGES_DIFFER -> messagesDiffer(first, second, me, third);
            case BAD_COUNTS ->
                "alltoallv: the sendCounts of PE " + first + " are negative, or add up to more than the " + second
                        + " elements of source";
            case DEST_TOO_SHORT ->
                "alltoallv: on PE " + first + ", dest needs a length of " + second + ", but has " + third;
            case NIC_ERROR ->
                kernel + " could not reach PE " + first + ": the NIC reports "
                        + SYNDROMES.getOrDefault(second, "an error") + " (syndrome 0x" + Long.toHexString(second) + ")";
            default -> kernel + " overwrote the library's memory";
        };
    }

    public static String messagesDiffer(long sender, long sent, long receiver, long expected) {
        return "a message's sizes differ: PE " + sender + " sent " + MessageShape.describe(sent) + ", but PE "
                + receiver + " receives " + MessageShape.describe(expected);
    }
}
