/**
 * JUnit 5 suites that check a plugin against sequential models, with PEs as threads of the test's JVM.
 *
 * {@snippet :
 * @TestFactory
 * ScollConformance conforms() {
 *     return ScollConformance.of("bruck");
 * }
 * }
 *
 * <p>A failure gives the smallest case that was seen to fail, and the command that replays it. The system property
 * {@code oshmem.testkit.seed} chooses other cases. While a job runs its parameters are system properties, so no other
 * job may start in that JVM; the suites themselves take turns.
 */
@NullMarked
package org.oshmem.testkit;

import org.jspecify.annotations.NullMarked;
