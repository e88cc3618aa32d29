package org.oshmem.runtime.memory;

import java.util.function.Supplier;
import org.oshmem.runtime.bootstrap.SetupGather;

/** What a heap needs of its PE. Allocating and freeing are collective calls on the world. */
public interface HeapOwner {
    /** Runs one collective call on the world. The description must be equal on all PEs. */
    <R> R collectively(String description, Supplier<R> body);

    /** Returns the world team's gather, for votes and barriers inside such a call. */
    SetupGather control();

    /** Completes the operations of the default context. */
    void quiet();

    /** Returns once no operation that any PE has started can still touch the heap. Only for use inside such a call. */
    void awaitLastUse();
}
