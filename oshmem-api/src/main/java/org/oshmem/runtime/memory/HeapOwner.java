package org.oshmem.runtime.memory;

import java.util.function.Supplier;
import org.oshmem.runtime.bootstrap.SetupGather;

/** What a heap needs of its PE. Allocating and freeing are collective calls on the world. */
public interface HeapOwner {
    /** Runs one collective call on the world. The description must be equal on all PEs. */
    <R> R collectively(String description, Supplier<R> body);

    /** The world's votes and barriers, for use inside such a call. */
    SetupGather control();

    /** Completes the operations of the default context. */
    void quiet();

    /** Inside a call: returns once nothing that any PE has started can still touch the heap. */
    void awaitLastUse();
}
