/**
 * The interfaces that plugins implement, and what the runtime gives them to work with. {@link org.oshmem.mca} explains
 * components, parameters and offers. Two of the frameworks have their names from Open MPI: {@code scoll} stands for
 * collectives, and {@code spml} for the point-to-point layer.
 *
 * <table>
 * <caption>Frameworks</caption>
 * <tr><th>framework</th><th>service to implement</th><th>what it offers</th></tr>
 * <tr><td>scoll</td><td>{@link org.oshmem.spi.ScollComponent}</td>
 *     <td>{@link org.oshmem.spi.Algorithm}s for collectives</td></tr>
 * <tr><td>spml</td><td>{@link org.oshmem.spi.SpmlComponent}</td>
 *     <td>a {@link org.oshmem.spi.Transport}, which carries puts, gets and atomics</td></tr>
 * <tr><td>bootstrap</td><td>{@link org.oshmem.spi.BootstrapComponent}</td>
 *     <td>a {@link org.oshmem.spi.Bootstrap}, through which the PEs find each other</td></tr>
 * <tr><td>transfer</td><td>{@link org.oshmem.spi.TransferComponent}</td>
 *     <td>a {@link org.oshmem.spi.Transfer}, through which GPU kernels reach other hosts</td></tr>
 * <tr><td>monitor</td><td>{@link org.oshmem.spi.MonitorComponent}</td>
 *     <td>a {@link org.oshmem.spi.Monitor}, which is told of each call</td></tr>
 * </table>
 *
 * <p>Declare a component both with {@code provides} in {@code module-info.java} and in {@code META-INF/services}, so
 * that it is found on the module path and on the class path.
 *
 * <h2>Conventions</h2>
 *
 * <ul>
 *   <li>Sizes, offsets and strides are in <em>bytes</em>, unlike in {@link org.oshmem}, unless a method says otherwise.
 *       The runtime has checked the program's arguments before a plugin sees them.
 *   <li>A <em>peer</em> is another PE. Transports and transfers name PEs by their numbers in the world team, and
 *       algorithms by their numbers in the {@link org.oshmem.spi.Group}.
 *   <li>Symmetric memory is addressed as a {@link org.oshmem.spi.Region} and an offset in it.
 *   <li>A peer's memory is <em>mapped</em> if this PE can reach it with plain loads and stores.
 * </ul>
 *
 * <h2>Threads that a component starts</h2>
 *
 * <p>Deadlock detection has to tell the library's threads from the program's, because a thread of the program might
 * still make the call that ends a wait. Threads that a transport, a transfer, a monitor or a bootstrap starts while the
 * runtime opens it count as the library's. So do those that a transport starts when it opens a context or makes or
 * attaches a region, and so do all threads that those start in turn. Such a thread must only carry out work
 * that has already been asked for: it must not run the program's code or begin operations of its own accord.
 *
 * <p>So start your threads at those times. One that is first started from inside a put, or by an algorithm, counts as
 * the program's, and while it lives a deadlock is reported but does not end the job.
 *
 * <h2>Compatibility</h2>
 *
 * <p>Interfaces that plugins implement gain only default methods in later releases. Those that are marked as
 * implemented by the runtime may gain any method.
 */
@NullMarked
package org.oshmem.spi;

import org.jspecify.annotations.NullMarked;
