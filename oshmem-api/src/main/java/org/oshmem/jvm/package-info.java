/**
 * Ways round the JVM's own habits, for both the SPI and the runtime: {@code OutOfLine} stops the JIT from inlining, and
 * {@code LibcCopy} hands large copies to the C library. Any thread may enter it.
 */
@NullMarked
package org.oshmem.jvm;

import org.jspecify.annotations.NullMarked;
