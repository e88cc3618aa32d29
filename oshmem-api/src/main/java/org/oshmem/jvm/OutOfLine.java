package org.oshmem.jvm;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes the JIT compile a method once, and not again inside each caller. A call costs a nanosecond or two, whereas
 * every inlined access to a segment costs milliseconds of compiling, during which all PEs may wait for this one.
 *
 * <p>Only the JDK's own classes can ask HotSpot for that, and under another launcher we pass it no flags. So the build
 * runs {@code PadOutOfLine}, which appends unreachable bytecode until the method is too long to inline.
 */
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
public @interface OutOfLine {}
