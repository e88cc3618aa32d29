package org.oshmem.runtime;

/** A thread that only watches a job. It writes no user's word and ends no user's wait, which {@link Stalemate} wants to know. */
final class LibraryThread extends Thread {
    LibraryThread(String name, Runnable body) {
        super(body, name);
        setDaemon(true);
    }
}
