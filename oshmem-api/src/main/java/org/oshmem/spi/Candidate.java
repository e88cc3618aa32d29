package org.oshmem.spi;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.oshmem.MemorySpace;

/** An algorithm on offer: what it serves, what it needs and how to make it. Immutable. */
public final class Candidate {
    private final String name;
    private final Collective collective;
    private final Function<AlgorithmContext, Algorithm> factory;
    private MemorySpace space = MemorySpace.HOST;
    private long minBytes;
    private long maxBytes = Long.MAX_VALUE;
    private long scratchBytes;
    private boolean sharesScratch;
    private boolean streamOrdered;
    private boolean onRequest;

    private Candidate(String name, Collective collective, Function<AlgorithmContext, Algorithm> factory) {
        this.name = requireNonNull(name);
        this.collective = requireNonNull(collective);
        this.factory = requireNonNull(factory);
    }

    /** An algorithm for host arrays of any size that needs no scratch memory. */
    public static Candidate of(String name, Collective collective, Function<AlgorithmContext, Algorithm> factory) {
        return new Candidate(name, collective, factory);
    }

    private Candidate copy() {
        Candidate copy = new Candidate(name, collective, factory);
        copy.space = space;
        copy.minBytes = minBytes;
        copy.maxBytes = maxBytes;
        copy.scratchBytes = scratchBytes;
        copy.sharesScratch = sharesScratch;
        copy.streamOrdered = streamOrdered;
        copy.onRequest = onRequest;
        return copy;
    }

    /** For arrays in another space. The algorithm still blocks, and its scratch is still in host memory. */
    public Candidate in(MemorySpace newSpace) {
        Candidate copy = copy();
        copy.space = requireNonNull(newSpace);
        return copy;
    }

    /** For device arrays: the algorithm only enqueues work on {@link Call#stream}, and its scratch is on the device. */
    public Candidate streamOrdered() {
        Candidate copy = in(MemorySpace.DEVICE);
        copy.streamOrdered = true;
        return copy;
    }

    /** Only for calls whose {@link Call#bytes} are from {@code min} to {@code max}, both included. */
    public Candidate forBytes(long min, long max) {
        if (min < 0 || max < min) {
            throw new IllegalArgumentException(name + ": " + min + " to " + max + " is not a range of sizes");
        }
        Candidate copy = copy();
        copy.minBytes = min;
        copy.maxBytes = max;
        return copy;
    }

    /** Asks for symmetric scratch memory. */
    public Candidate withScratch(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException(name + ": scratch of " + bytes + " bytes");
        }
        Candidate copy = copy();
        copy.scratchBytes = bytes;
        copy.sharesScratch = false;
        return copy;
    }

    /** Asks for scratch memory that a component's candidates share, if they all ask so for the same size and kind. */
    public Candidate withSharedScratch(long bytes) {
        Candidate copy = withScratch(bytes);
        copy.sharesScratch = true;
        return copy;
    }

    /** An alternative that is made, and takes memory, only if a rule names it. {@code oshmem tune} tries it. */
    public Candidate onRequest() {
        Candidate copy = copy();
        copy.onRequest = true;
        return copy;
    }

    /** Whether it is left out unless a rule names it. */
    public boolean isOnRequest() {
        return onRequest;
    }

    /** Whether it asked with {@link #withSharedScratch}. */
    public boolean sharesScratch() {
        return sharesScratch;
    }

    /** The name that rules give and {@code oshmem info} shows. */
    public String name() {
        return name;
    }

    /** What it does. */
    public Collective collective() {
        return collective;
    }

    /** Where its arrays lie. */
    public MemorySpace space() {
        return space;
    }

    /** The smallest size that it serves. */
    public long minBytes() {
        return minBytes;
    }

    /** The largest size that it serves. */
    public long maxBytes() {
        return maxBytes;
    }

    /** The scratch memory that it needs on each member. */
    public long scratchBytes() {
        return scratchBytes;
    }

    /** Whether it only enqueues work. */
    public boolean isStreamOrdered() {
        return streamOrdered;
    }

    /** Makes the algorithm. The runtime calls this before any member can run it; it must not communicate. */
    public Algorithm create(AlgorithmContext context) {
        return factory.apply(context);
    }
}
