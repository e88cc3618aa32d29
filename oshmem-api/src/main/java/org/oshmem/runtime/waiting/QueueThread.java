package org.oshmem.runtime.waiting;

import org.oshmem.runtime.util.LibraryThread;

/** A thread that runs or advances non-blocking calls. It is the library's, but its waits are the program's. */
public final class QueueThread extends LibraryThread {
    public QueueThread(Runnable work) {
        super("oshmem-collectives", work);
    }
}
