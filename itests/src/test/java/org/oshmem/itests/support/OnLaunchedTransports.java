package org.oshmem.itests.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * {@link OnEveryTransport} for a test that launches processes, which takes seconds for each transport. It runs on shared
 * memory, and in the Maven profile {@code all} on the other transports too.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@MethodSource("org.oshmem.itests.support.TestJob#launchedTransports")
public @interface OnLaunchedTransports {}
