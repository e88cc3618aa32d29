package org.oshmem.scoll.device.piped;

import java.util.Set;
import org.oshmem.Op;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Region;

/**
 * The reductions and scans. The data are cut into pieces, and each piece into a block for each member, its <em>owner</em>.
 * All members' elements of a block are combined at its owner, so every member gets the same bits.
 *
 * <p>Where it can, it works in two levels: the owner's delegate on each island first combines that island's elements.
 * That divides the traffic between islands by their size. An average or a scan needs each member's elements by
 * themselves, so those go straight to the owner.
 */
final class Reductions implements Algorithm {
    static final Set<Collective> KINDS = Set.of(
            Collective.REDUCE, Collective.REDUCE_TO, Collective.REDUCE_SCATTER, Collective.INSCAN, Collective.EXSCAN);

    /** Blocks are multiples of this, which keeps accesses wide and never splits a complex number. */
    static final long CELL_BYTES = 16;

    /** A small piece has few owners, and so few messages. */
    private static final long MIN_BLOCK_BYTES = 1024;

    private final Collective kind;
    private final Layout layout;
    private final Steps steps;
    private final Buffer buffer;
    private final Movement movement;
    private final Folder folder;
    private final int me;
    private final int size;

    // The current piece. Each member's block starts at starts[member] of the source and has lengths[member] bytes.
    private final long[] starts;
    private final long[] lengths;

    /** The size of a row of the buffer, which holds any block of the current piece. */
    private long rowBytes;

    Reductions(Collective kind, Layout layout, Steps steps, Buffer buffer, Movement movement, Folder folder) {
        this.kind = kind;
        this.layout = layout;
        this.steps = steps;
        this.buffer = buffer;
        this.movement = movement;
        this.folder = folder;
        this.me = layout.me;
        this.size = layout.size;
        this.starts = new long[size + 1];
        this.lengths = new long[size];
    }

    /** With this much, a reduction in one level has a cell for each of its rows. */
    static long leastBufferBytes(int nPes) {
        return (nPes + 1) * CELL_BYTES;
    }

    @Override
    public void run(Call call) {
        boolean scans = kind == Collective.INSCAN || kind == Collective.EXSCAN;
        // A result, and the rows that the delegates and then the owner combine. Those of the owner may be of floats.
        long rowsOfTwoLevels = 1 + (long) (layout.mostMates + 2) * layout.mostDelegated + 2L * layout.islands.length;
        boolean hasTwoLevels = !scans
                && call.op().plain() != Op.AVG
                && layout.islands.length > 1
                && layout.mostMates > 1
                && rowsOfTwoLevels * CELL_BYTES <= buffer.bytes();
        long most = buffer.bytes() / (hasTwoLevels ? rowsOfTwoLevels : 1 + size) / CELL_BYTES * CELL_BYTES;
        for (long done = 0; done < call.bytes(); ) {
            long end = kind == Collective.REDUCE_SCATTER
                    ? cutEachBlock(call, done, most)
                    : cutIntoBlocks(call, done, most);
            if (scans) {
                scan(call);
            } else {
                reduce(call, kind == Collective.REDUCE_SCATTER ? done : starts[me], hasTwoLevels);
            }
            done = end;
        }
    }

    /** Makes the next piece of a reduce-scatter: the same range of each member's block. Returns where that ends. */
    private long cutEachBlock(Call call, long done, long most) {
        long bytes = Math.min(most, call.bytes() - done);
        rowBytes = Math.ceilDiv(bytes, CELL_BYTES) * CELL_BYTES;
        for (int member = 0; member < size; member++) {
            starts[member] = member * call.bytes() + done;
            lengths[member] = bytes;
        }
        return done + bytes;
    }

    /** Makes the next piece of consecutive blocks. Returns where it ends. */
    private long cutIntoBlocks(Call call, long done, long most) {
        long even = Math.ceilDiv(call.bytes() - done, size * CELL_BYTES) * CELL_BYTES;
        rowBytes = Math.min(most, Math.max(even, MIN_BLOCK_BYTES));
        starts[0] = done;
        for (int member = 0; member < size; member++) {
            lengths[member] = Math.min(rowBytes, call.bytes() - starts[member]);
            starts[member + 1] = starts[member] + lengths[member];
        }
        return starts[size];
    }

    /** The offset of a row in the buffer's region. */
    private long row(long number) {
        return buffer.offset() + number * rowBytes;
    }

    private long addressOfRow(long number) {
        return buffer.region().address() + row(number);
    }

    /** {@code destStart} is where this member's block belongs in the destination. */
    private void reduce(Call call, long destStart, boolean hasTwoLevels) {
        boolean keepsResult = kind != Collective.REDUCE_TO || call.root() == me;
        long result = keepsResult ? call.dest().address() + call.destOffset() + destStart : addressOfRow(0);
        long elements = lengths[me] / call.type().bytes();
        if (hasTwoLevels) {
            folder.fold(call, Folder.Stage.LAST, result, collectFromIslands(call), elements);
        } else {
            collectFromMembers(call, false);
            long own = call.source().address() + call.sourceOffset() + starts[me];
            folder.fold(
                    call,
                    Folder.Stage.ONLY,
                    result,
                    new Folder.Rows(addressOfRow(1), rowBytes, size, me, own),
                    elements);
        }
        if (kind == Collective.REDUCE) {
            movement.share(call.stream(), call.dest(), call.destOffset(), starts);
        } else if (kind == Collective.REDUCE_TO) {
            for (int owner = 0; owner < size; owner++) {
                if (owner != call.root()) {
                    steps.move(
                            call.root(),
                            call.dest(),
                            call.destOffset() + starts[owner],
                            owner,
                            buffer.region(),
                            row(0),
                            lengths[owner]);
                }
            }
            steps.run(call.stream());
        }
    }

    /** Brings each member's elements of a block to its owner, as the rows from 1 on. */
    private void collectFromMembers(Call call, boolean withOwn) {
        for (int distance = withOwn ? 0 : 1; distance < size; distance++) {
            toOwner(call, (me + distance) % size, me);
            if (distance != 0) {
                toOwner(call, me, (me - distance + size) % size);
            }
        }
        steps.run(call.stream());
    }

    private void toOwner(Call call, int owner, int from) {
        steps.move(
                owner,
                buffer.region(),
                row(1 + from),
                from,
                call.source(),
                call.sourceOffset() + starts[owner],
                lengths[owner]);
    }

    private void scan(Call call) {
        collectFromMembers(call, true);
        folder.scan(
                call,
                kind == Collective.INSCAN,
                new Folder.Rows(addressOfRow(1), rowBytes, size),
                lengths[me] / call.type().bytes());
        for (int distance = 0; distance < size; distance++) {
            fromOwner(call, (me + distance) % size, me);
            if (distance != 0) {
                fromOwner(call, me, (me - distance + size) % size);
            }
        }
        steps.run(call.stream());
    }

    private void fromOwner(Call call, int to, int owner) {
        steps.move(
                to,
                call.dest(),
                call.destOffset() + starts[owner],
                owner,
                buffer.region(),
                row(1 + to),
                lengths[owner]);
    }

    /**
     * Combines each block on every island, and returns the islands' results for this member's block.
     *
     * <p>After the result's row, the buffer holds for each mate its elements of all blocks that are delegated here; then
     * what they combine to; and then what each island sends. The last two take two rows for a block of halves.
     */
    private Folder.Rows collectFromIslands(Call call) {
        int spread = call.op() == call.op().plain() ? 1 : 2;
        long combined = 1 + (long) layout.mostMates * layout.mostDelegated;
        long arrived = combined + 2L * layout.mostDelegated;
        int[] delegated = layout.delegatedTo(me);
        for (int mate : layout.mates) {
            toDelegate(call, mate, me);
            if (mate != me) {
                toDelegate(call, me, mate);
            }
        }
        steps.run(call.stream());

        long usedBytes = 0;
        for (int i = 0; i < delegated.length; i++) {
            usedBytes = lengths[delegated[i]] == 0 ? usedBytes : i * rowBytes + lengths[delegated[i]];
        }
        Folder.Rows ofMates = new Folder.Rows(addressOfRow(1), layout.mostDelegated * rowBytes, layout.mates.length);
        folder.fold(
                call,
                Folder.Stage.FIRST,
                addressOfRow(combined),
                ofMates,
                usedBytes / call.type().bytes());

        Region region = buffer.region();
        int mine = layout.islandOf(me);
        long own = 0;
        for (int i = 0; i < delegated.length; i++) {
            int owner = delegated[i];
            if (owner == me) {
                own = addressOfRow(combined + (long) spread * i);
            } else {
                steps.move(
                        owner,
                        region,
                        row(arrived + (long) spread * mine),
                        me,
                        region,
                        row(combined + (long) spread * i),
                        spread * lengths[owner]);
            }
        }
        for (int island = 0; island < layout.islands.length; island++) {
            if (island != mine) {
                steps.move(
                        me,
                        region,
                        row(arrived + (long) spread * island),
                        layout.delegate(island, me),
                        region,
                        row(combined + (long) spread * layout.myPlaceAtDelegate(island)),
                        spread * lengths[me]);
            }
        }
        steps.run(call.stream());
        return new Folder.Rows(addressOfRow(arrived), spread * rowBytes, layout.islands.length, mine, own);
    }

    private void toDelegate(Call call, int delegate, int from) {
        int[] owners = layout.delegatedTo(delegate);
        long first = 1 + (long) layout.rankOf(from) * layout.mostDelegated;
        for (int i = 0; i < owners.length; i++) {
            steps.move(
                    delegate,
                    buffer.region(),
                    row(first + i),
                    from,
                    call.source(),
                    call.sourceOffset() + starts[owners[i]],
                    lengths[owners[i]]);
        }
    }
}
