/**
 * The code that runs around the user's program in a launched JVM, and the classes that it shares with the launcher.
 *
 * <p>{@code PeMain} is the main class under {@code oshmem run}, and {@code JoinedMain} under mpirun or srun.
 * {@code LauncherLink} is the PE's bootstrap, and talks to the launcher over a {@code Wire}. {@code LineBuffer} and
 * {@code LineSink} keep the lines of different PEs from mixing.
 *
 * <p>The program's threads enter here when they start or end a job and, if PEs are threads, when they print. The link
 * starts two daemon threads: {@code oshmem-launcher-in} receives messages and calls the failure listener, and
 * {@code oshmem-launcher-out} sends. {@code ThreadOutput} adds a shutdown hook that flushes unfinished lines, and
 * {@code LinkChannel} one that lets the JVM end at once.
 */
@NullMarked
package org.oshmem.tools.pe;

import org.jspecify.annotations.NullMarked;
