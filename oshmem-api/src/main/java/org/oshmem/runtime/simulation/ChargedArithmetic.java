package org.oshmem.runtime.simulation;

import java.lang.foreign.MemorySegment;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.spi.Accumulator;

/** Computes nothing, and takes as long for each block that it reads or writes as a copy would for half of it. */
final class ChargedArithmetic implements Accumulator {
    private final Accumulator real;
    private final Member member;
    private long blockBytes;

    ChargedArithmetic(Accumulator real, Member member) {
        this.real = real;
        this.member = member;
    }

    /** A copy both reads and writes. */
    private void touch() {
        member.work(blockBytes / 2);
    }

    @Override
    public int partialBytes() {
        return real.partialBytes();
    }

    @Override
    public Op partialOp() {
        return real.partialOp();
    }

    @Override
    public ElementType<?> partialType() {
        return real.partialType();
    }

    @Override
    public void start(MemorySegment source, long offset, int count) {
        blockBytes = (long) count * partialBytes();
        touch();
    }

    @Override
    public void startPartial(MemorySegment source, long offset, int count) {
        start(source, offset, count);
    }

    @Override
    public void start(MemorySegment left, MemorySegment right, long offset, int count) {
        start(left, offset, count);
        touch();
    }

    @Override
    public void load(MemorySegment source, long offset) {
        touch();
    }

    @Override
    public void loadPartial(MemorySegment source, long offset) {
        touch();
    }

    @Override
    public void merge() {}

    @Override
    public void store(MemorySegment dest, long offset) {
        touch();
    }

    @Override
    public void storePartial(MemorySegment dest, long offset) {
        touch();
    }
}
