package org.oshmem.spi;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The base of what {@link SpmlComponent#wrap} makes. It passes every call on, including those that later releases add.
 * Override {@link #openContext} to put a {@link ForwardingSpml} around each context.
 */
public abstract class ForwardingTransport implements Transport {
    private final Transport delegate;

    /** Forwards to {@code delegate}. */
    protected ForwardingTransport(Transport delegate) {
        this.delegate = requireNonNull(delegate);
    }

    @Override
    public boolean reaches(int pe) {
        return delegate.reaches(pe);
    }

    @Override
    public @Nullable Backing allocate(long bytes, long alignment) {
        return delegate.allocate(bytes, alignment);
    }

    @Override
    public byte[] export(Region region) {
        return delegate.export(region);
    }

    @Override
    public byte @Nullable [] address() {
        return delegate.address();
    }

    @Override
    public void connect(List<byte[]> addresses) {
        delegate.connect(addresses);
    }

    @Override
    public boolean attachesOnDemand() {
        return delegate.attachesOnDemand();
    }

    @Override
    public void expectDepartures() {
        delegate.expectDepartures();
    }

    @Override
    public void attach(Region region, int pe, byte[] handle) {
        delegate.attach(region, pe, handle);
    }

    @Override
    public void detach(Region region) {
        delegate.detach(region);
    }

    @Override
    public Spml openContext() {
        return delegate.openContext();
    }

    @Override
    public @Nullable Gpu gpu() {
        return delegate.gpu();
    }

    @Override
    public void abort() {
        delegate.abort();
    }

    @Override
    public void close() {
        delegate.close();
    }
}
