package org.oshmem.transfer.proxy;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.GpuPort;

/**
 * One batch's requests with their addresses resolved, as {@code ProxyCommand}s in pinned memory.
 *
 * <p>They are grouped into steps, which the serving kernel runs one after the other. A step is either one put or
 * get, or several requests that touch different words and have no fence between them, and so may run in parallel.
 */
final class Commands {
    private static final int WORDS = 5;
    private static final int FIELDS = 0;
    private static final int ON_GPU = 1;
    private static final int ON_HOST = 2;
    private static final int OPERAND = 3;
    private static final int EXPECTED = 4;

    private static final int MAX_IN_STEP = 256;
    private static final long ONE_IN_STEP = 1L << 32;

    private final MemorySegment words;

    /** For each hash of a word's address, the last step that used it. A collision only makes a step shorter. */
    private final long[] lastStepByWord = new long[4096];

    private int count;
    private long step;
    private int stepStart;
    private boolean stepIsCopy;
    private boolean hasUnfencedPut;

    Commands(GpuPort gpu, int capacity) {
        this.words = gpu.pinned((long) capacity * WORDS * Long.BYTES);
    }

    long address() {
        return words.address();
    }

    int count() {
        return count;
    }

    void clear() {
        count = 0;
        hasUnfencedPut = false;
    }

    /** @param onHost where a put's data lie, or where the answer goes */
    void add(Request request, long onGpu, long onHost) {
        boolean isCopy = request.kind == Request.PUT || request.kind == Request.GET;
        // A put with a signal comes as two requests, and the signal must not overtake the data.
        request.followsFence |= hasUnfencedPut && !isCopy;
        hasUnfencedPut = request.kind == Request.PUT || (hasUnfencedPut && !request.followsFence);
        int hash = (int) (onGpu >> 3 ^ onGpu >> 15) & (lastStepByWord.length - 1);
        if (isCopy || stepIsCopy || request.followsFence || lastStepByWord[hash] == step || count % MAX_IN_STEP == 0) {
            step++;
            stepStart = count;
            stepIsCopy = isCopy;
        }
        lastStepByWord[hash] = step;
        set(count, FIELDS, request.fields());
        set(stepStart, FIELDS, get(stepStart, FIELDS) + ONE_IN_STEP);
        set(count, ON_GPU, onGpu);
        set(count, ON_HOST, onHost);
        set(count, OPERAND, request.operand);
        set(count++, EXPECTED, request.expected);
    }

    void read(int command, Request into) {
        into.setFields(get(command, FIELDS));
        into.operand = get(command, OPERAND);
        into.expected = get(command, EXPECTED);
    }

    long onGpu(int command) {
        return get(command, ON_GPU);
    }

    long onHost(int command) {
        return get(command, ON_HOST);
    }

    /** Stores a word in the command's operand field and returns its address, so that it can be copied to the GPU. */
    long stage(int command, long word) {
        set(command, OPERAND, word);
        return address() + ((long) command * WORDS + OPERAND) * Long.BYTES;
    }

    private long get(int command, int word) {
        return words.getAtIndex(JAVA_LONG, (long) command * WORDS + word);
    }

    private void set(int command, int word, long value) {
        words.setAtIndex(JAVA_LONG, (long) command * WORDS + word, value);
    }
}
