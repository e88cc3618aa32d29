package org.oshmem.itests.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Lets a test run at the same time as others that have this mark. All other tests run one after another, in another JVM.
 *
 * <p>Use it for tests that leave cores idle, because they start processes or sleep. Such a test must not change
 * anything that the JVM shares, such as system properties, and must pass when it gets only a fraction of a core. Do not
 * use it for PEs that synchronise thousands of times: they are much slower on a busy machine.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Tag("concurrent")
public @interface Concurrent {}
