/**
 * Tests of what is shipped: the layering ({@code ArchitectureTest}), what is public ({@code CompatibilityTest}), the
 * docs' code and commands ({@code ManualTest}, {@code ManualCommandsTest}), the examples, the distribution ({@code PackagingTest}) and a user's first steps
 * from a clone ({@code ReleaseTest}).
 *
 * <p>Only JUnit's threads enter; builds and jobs are processes.
 */
package org.oshmem.itests.release;
