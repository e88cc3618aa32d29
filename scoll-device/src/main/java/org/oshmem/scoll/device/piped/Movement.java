package org.oshmem.scoll.device.piped;

import java.util.stream.IntStream;
import org.oshmem.spi.Call;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Region;

/** The collectives that only move data. */
final class Movement {
    /** Up to this size a broadcast goes down a tree, in which latency counts for more than the load on each link. */
    static final long MAX_TREE_BYTES = 16 << 10;

    private static final int NOBODY = -1;

    private final Layout layout;
    private final Steps steps;
    private final Buffer buffer;
    private final int me;
    private final int size;

    /** Where each member's block of the current call starts, and where the last ends. */
    private final long[] starts;

    Movement(Layout layout, Steps steps, Buffer buffer) {
        this.layout = layout;
        this.steps = steps;
        this.buffer = buffer;
        this.me = layout.me;
        this.size = layout.size;
        this.starts = new long[size + 1];
    }

    /** The mates tell their leader, the leaders run a dissemination barrier, and each then tells its mates. */
    void barrier(Call call) {
        Region any = buffer.region();
        int leader = layout.mates[0];
        for (int mate : layout.mates) {
            if (mate != leader && (me == leader || me == mate)) {
                steps.signal(leader, mate, any);
            }
        }
        steps.run(call.stream());
        int islands = layout.islands.length;
        int mine = layout.islandOf(me);
        for (int distance = 1; me == leader && distance < islands; distance *= 2) {
            steps.signal(layout.islands[(mine + distance) % islands][0], me, any);
            steps.signal(me, layout.islands[(mine - distance + islands) % islands][0], any);
            steps.run(call.stream());
        }
        for (int mate : layout.mates) {
            if (mate != leader && (me == leader || me == mate)) {
                steps.signal(mate, leader, any);
            }
        }
        steps.run(call.stream());
    }

    void broadcast(Call call) {
        int root = call.root();
        if (me == root && call.rootCopies()) {
            steps.move(me, call.dest(), call.destOffset(), me, call.source(), call.sourceOffset(), call.bytes());
        }
        if (call.bytes() <= MAX_TREE_BYTES || size <= 2) {
            broadcastDownATree(call);
            return;
        }
        // The root deals out slices, which the others share. So it sends the data once, and so does each island.
        long slice = Math.ceilDiv(Math.ceilDiv(call.bytes(), size - 1), Reductions.CELL_BYTES) * Reductions.CELL_BYTES;
        for (int member = 0; member < size; member++) {
            starts[member + 1] = Math.min(call.bytes(), starts[member] + (member == root ? 0 : slice));
            long at = starts[member];
            steps.move(
                    member,
                    call.dest(),
                    call.destOffset() + at,
                    root,
                    call.source(),
                    call.sourceOffset() + at,
                    starts[member + 1] - at);
        }
        steps.run(call.stream());
        share(call.stream(), call.dest(), call.destOffset(), starts, root);
    }

    /** A binomial tree over the root's delegates, each of which then serves its island. */
    private void broadcastDownATree(Call call) {
        int root = call.root();
        int islands = layout.islands.length;
        int first = layout.islandOf(root);
        int place = (layout.islandOf(me) - first + islands) % islands;
        int holder = layout.delegate(layout.islandOf(me), root);
        if (me != root) {
            int parent = (first + place - Integer.highestOneBit(place)) % islands;
            pass(call, me, me == holder ? layout.delegate(parent, root) : holder);
            steps.run(call.stream());
        }
        if (me == holder) {
            for (int distance = Math.max(1, 2 * Integer.highestOneBit(place));
                    place + distance < islands;
                    distance *= 2) {
                pass(call, layout.delegate((first + place + distance) % islands, root), me);
            }
            for (int mate : layout.mates) {
                if (mate != me) {
                    pass(call, mate, me);
                }
            }
            steps.run(call.stream());
        }
    }

    private void pass(Call call, int to, int from) {
        boolean isFromRoot = from == call.root();
        steps.move(
                to,
                call.dest(),
                call.destOffset(),
                from,
                isFromRoot ? call.source() : call.dest(),
                isFromRoot ? call.sourceOffset() : call.destOffset(),
                call.bytes());
    }

    void collect(Call call) {
        for (int member = 0; member <= size; member++) {
            starts[member] = call.blockStart(member);
        }
        steps.move(
                me,
                call.dest(),
                call.destOffset() + starts[me],
                me,
                call.source(),
                call.sourceOffset(),
                starts[me + 1] - starts[me]);
        steps.run(call.stream());
        share(call.stream(), call.dest(), call.destOffset(), starts);
    }

    /**
     * Gives every member all blocks of an array, of which each holds its own. A block goes once to each other island, to
     * its delegate there, and from the delegates to their mates.
     *
     * @param blocks where each member's block starts, in bytes from {@code offset}, and where the last ends
     */
    void share(Gpu.Stream stream, Region array, long offset, long[] blocks) {
        share(stream, array, offset, blocks, NOBODY);
    }

    /** {@code root} is a broadcast's. It has no block, and needs none. */
    private void share(Gpu.Stream stream, Region array, long offset, long[] blocks, int root) {
        int islands = layout.islands.length;
        int mine = layout.islandOf(me);
        for (int distance = 1; distance < islands; distance++) {
            moveBlock(holder((mine + distance) % islands, me, root), me, me, array, offset, blocks);
        }
        int[] held = heldBy(me, root);
        for (int member : held) {
            if (member != me) {
                moveBlock(me, member, member, array, offset, blocks);
            }
        }
        steps.run(stream);
        for (int mate : layout.mates) {
            if (mate != me && mate != root && me != root) {
                for (int member : held) {
                    moveBlock(mate, me, member, array, offset, blocks);
                }
                for (int member : heldBy(mate, root)) {
                    moveBlock(me, mate, member, array, offset, blocks);
                }
            }
        }
        steps.run(stream);
    }

    private void moveBlock(int to, int from, int owner, Region array, long offset, long[] blocks) {
        if (to != NOBODY) {
            long at = offset + blocks[owner];
            steps.move(to, array, at, from, array, at, blocks[owner + 1] - blocks[owner]);
        }
    }

    /** Who takes a member's block on an island: its delegate, unless that is the root, whose array stays as it is. */
    private int holder(int island, int member, int root) {
        int delegate = layout.delegate(island, member);
        if (delegate != root) {
            return delegate;
        }
        int[] mates = layout.islands[island];
        return mates.length == 1
                ? NOBODY
                : mates[(layout.rankOf(root) + 1 + layout.islandOf(member) % (mates.length - 1)) % mates.length];
    }

    private int[] heldBy(int mate, int root) {
        int island = layout.islandOf(me);
        if (root == NOBODY || layout.islandOf(root) != island) {
            return layout.delegatedTo(mate);
        }
        return IntStream.range(0, size)
                .filter(member -> holder(island, member, root) == mate)
                .toArray();
    }

    void gather(Call call) {
        for (int member = 0; member < size; member++) {
            long at = call.blockStart(member);
            steps.move(
                    call.root(),
                    call.dest(),
                    call.destOffset() + at,
                    member,
                    call.source(),
                    call.sourceOffset(),
                    call.blockStart(member + 1) - at);
        }
        steps.run(call.stream());
    }

    void scatter(Call call) {
        for (int member = 0; member < size; member++) {
            long at = call.blockStart(member);
            steps.move(
                    member,
                    call.dest(),
                    call.destOffset(),
                    call.root(),
                    call.source(),
                    call.sourceOffset() + at,
                    call.blockStart(member + 1) - at);
        }
        steps.run(call.stream());
    }

    void alltoall(Call call) {
        exchange(call.stream(), call.dest(), call.destOffset(), call.source(), call.sourceOffset(), call.bytes());
    }

    /** Each member starts with another peer, so that they do not all ask the same one first. */
    private void exchange(
            Gpu.Stream stream, Region dest, long destOffset, Region source, long sourceOffset, long bytes) {
        for (int distance = 0; distance < size; distance++) {
            int to = (me + distance) % size;
            int from = (me - distance + size) % size;
            steps.move(to, dest, destOffset + me * bytes, me, source, sourceOffset + to * bytes, bytes);
            if (distance != 0) {
                steps.move(me, dest, destOffset + from * bytes, from, source, sourceOffset + me * bytes, bytes);
            }
        }
        steps.run(stream);
    }

    /** Packs a piece of each block into one half of the buffer, and unpacks what it gets from the other. */
    void alltoalls(Call call) {
        Gpu.Stream stream = call.stream();
        long width = call.type().bytes();
        long half = buffer.bytes() / 2 / Reductions.CELL_BYTES * Reductions.CELL_BYTES;
        long packed = buffer.region().address() + buffer.offset();
        long source = call.source().address() + call.sourceOffset();
        long dest = call.dest().address() + call.destOffset();
        for (long done = 0, count; done < call.count(); done += count) {
            count = Math.min(half / size / width, call.count() - done);
            // Whole blocks follow each other at the elements' stride, so one copy does for all of them.
            int copies = count == call.count() ? 1 : size;
            long each = count * size / copies;
            for (int i = 0; i < copies; i++) {
                long from = source + (i * call.count() + done) * call.sourceStride();
                stream.copyStrided(packed + i * count * width, width, from, call.sourceStride(), width, each);
            }
            exchange(stream, buffer.region(), buffer.offset() + half, buffer.region(), buffer.offset(), count * width);
            for (int i = 0; i < copies; i++) {
                long to = dest + (i * call.count() + done) * call.destStride();
                stream.copyStrided(to, call.destStride(), packed + half + i * count * width, width, width, each);
            }
        }
    }
}
