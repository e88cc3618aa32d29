/**
 * What plugins implement, and what the runtime gives them. Sizes and offsets here are in bytes unless a name says
 * otherwise, and the runtime has checked them.
 *
 * <table>
 * <caption>Frameworks</caption>
 * <tr><th>framework</th><th>service</th><th>offers</th></tr>
 * <tr><td>scoll</td><td>{@link org.oshmem.spi.ScollComponent}</td><td>{@link org.oshmem.spi.Algorithm}s</td></tr>
 * <tr><td>spml</td><td>{@link org.oshmem.spi.SpmlComponent}</td><td>a {@link org.oshmem.spi.Transport}</td></tr>
 * <tr><td>bootstrap</td><td>{@link org.oshmem.spi.BootstrapComponent}</td><td>a {@link org.oshmem.spi.Bootstrap}</td></tr>
 * <tr><td>transfer</td><td>{@link org.oshmem.spi.TransferComponent}</td><td>a {@link org.oshmem.spi.Transfer}</td></tr>
 * <tr><td>monitor</td><td>{@link org.oshmem.spi.MonitorComponent}</td><td>a {@link org.oshmem.spi.Monitor}</td></tr>
 * </table>
 *
 * <p>Declare a component with {@code provides} in {@code module-info.java} and in {@code META-INF/services}.
 * Interfaces that plugins implement grow only by default methods. Those marked "made by the runtime" may grow freely.
 */
@NullMarked
package org.oshmem.spi;

import org.jspecify.annotations.NullMarked;
