package org.oshmem.runtime;

/** A thread that watches a job or carries its traffic. It ends no wait of its own accord, which {@link Stalemate} wants to know. */
final class LibraryThread extends Thread {
    LibraryThread(String name, Runnable body) {
        super(body, name);
        setDaemon(true);
    }
}
