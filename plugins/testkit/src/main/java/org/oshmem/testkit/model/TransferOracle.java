package org.oshmem.testkit.model;

import java.util.Random;
import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.Symmetric;

/** Random puts and gets of every form to the next PE, with local memory of every kind, compared with a sequential model. */
public final class TransferOracle<T> {
    private enum Form {
        PLAIN,
        STRIDED,
        NON_BLOCKING,
        BLOCKS
    }

    private static final int MAX_STRIDE = 4;
    private static final int MARGIN = 50;

    private final Shmem shmem;
    private final ElementType<T> type;
    private final int peer;
    private final Random random;
    private final Symmetric<T> remote;
    private final Symmetric<T> symmetric;
    private final byte[] model;

    private TransferOracle(
            Shmem shmem, Allocator remoteSpace, Allocator localSpace, ElementType<T> type, int maxCount, long seed) {
        int length = maxCount * MAX_STRIDE + 2 * MARGIN;
        this.shmem = shmem;
        this.type = type;
        this.peer = (shmem.myPe() + 1) % shmem.nPes();
        this.random = new Random(seed * 1009 + shmem.myPe() * 31L + type.bytes());
        this.remote = remoteSpace.malloc(type, length);
        this.symmetric = localSpace.malloc(type, length);
        this.model = new byte[length * type.bytes()];
    }

    /** Collective. Each type takes {@code steps} transfers, the last eight of them of {@code maxBytes}. */
    public static void check(
            Shmem shmem, Allocator remoteSpace, Allocator localSpace, int maxBytes, int steps, long seed) {
        for (ElementType<?> type : Bytes.TYPES) {
            int maxCount = maxBytes / type.bytes();
            new TransferOracle<>(shmem, remoteSpace, localSpace, type, maxCount, seed).run(maxCount, steps);
        }
    }

    private void run(int maxCount, int steps) {
        Form[] forms = Form.values();
        for (int step = 0; step < steps; step++) {
            int count = step >= steps - 2 * forms.length
                    ? maxCount
                    : random.nextInt(1 + Math.min(maxCount, step % 3 == 0 ? 2 : maxCount));
            transfer(step % 2 == 0, forms[step / 2 % forms.length], count);
        }
        shmem.free(remote);
        shmem.free(symmetric);
    }

    private void transfer(boolean put, Form form, int count) {
        int width = type.bytes(), there = random.nextInt(MARGIN), here = random.nextInt(MARGIN);
        int block = form == Form.BLOCKS ? random.nextInt(2, 6) : 1, blocks = count / block;
        int remoteStride = stride(form, block), localStride = stride(form, block);
        byte[] data = Bytes.random(random.nextLong(), peer, model.length);
        Span<T> local = random.nextBoolean() ? symmetric : Bytes.span(type, new byte[model.length]);
        Bytes.write(local, data);
        Symmetric<T> far = remote.slice(there, remote.length() - there);
        Span<T> near = local.slice(here, local.length() - here);
        if (put) {
            switch (form) {
                case PLAIN -> shmem.put(remote, there, local, here, count, peer);
                case STRIDED -> shmem.iput(far, near, remoteStride, localStride, count, peer);
                case NON_BLOCKING -> shmem.putNbi(far, near, count, peer);
                case BLOCKS -> shmem.ibput(far, near, remoteStride, localStride, block, blocks, peer);
            }
        } else {
            switch (form) {
                case PLAIN -> shmem.get(local, here, remote, there, count, peer);
                case STRIDED -> shmem.iget(near, far, localStride, remoteStride, count, peer);
                case NON_BLOCKING -> shmem.getNbi(near, far, count, peer);
                case BLOCKS -> shmem.ibget(near, far, localStride, remoteStride, block, blocks, peer);
            }
        }
        if (form == Form.NON_BLOCKING) {
            shmem.quiet();
        }
        // The local memory may be reused now, so it is cleared: a transport that read it later would send zeros.
        byte[] localAfter = Bytes.read(local);
        Bytes.write(local, new byte[model.length]);
        shmem.quiet();
        byte[] remoteAfter = new byte[model.length];
        shmem.get(Bytes.span(type, remoteAfter), remote, remote.length(), peer);

        for (int i = 0; i < blocks; i++) {
            int inModel = (there + i * remoteStride) * width, inData = (here + i * localStride) * width;
            System.arraycopy(
                    put ? data : model,
                    put ? inData : inModel,
                    put ? model : data,
                    put ? inModel : inData,
                    block * width);
        }
        String after = " after " + name(put, form) + " of " + blocks * block + " " + type + "s"
                + (remoteStride * localStride == 1
                        ? ""
                        : " in blocks of " + block + ", remote stride " + remoteStride + ", local stride "
                                + localStride);
        Bytes.expect(
                localAfter,
                data,
                here * width,
                (here + extent(blocks, localStride, block)) * width,
                "the local memory" + after);
        Bytes.expect(
                remoteAfter,
                model,
                there * width,
                (there + extent(blocks, remoteStride, block)) * width,
                "the remote memory" + after);
    }

    private int stride(Form form, int block) {
        return form == Form.PLAIN || form == Form.NON_BLOCKING ? 1 : block + random.nextInt(MAX_STRIDE);
    }

    private static int extent(int blocks, int stride, int block) {
        return blocks == 0 ? 0 : (blocks - 1) * stride + block;
    }

    private static String name(boolean put, Form form) {
        String verb = put ? "put" : "get";
        return switch (form) {
            case PLAIN -> verb;
            case STRIDED -> "i" + verb;
            case NON_BLOCKING -> verb + "Nbi";
            case BLOCKS -> "ib" + verb;
        };
    }
}
