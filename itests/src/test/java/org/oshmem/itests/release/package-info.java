/**
 * Tests of what is shipped: the layering ({@code ArchitectureTest}), what is public ({@code CompatibilityTest}), the
 * docs' commands ({@code ManualTest}), the examples, the distribution ({@code PackagingTest}) and a user's first steps
 * from a clone ({@code ReleaseTest}).
 *
 * <p>Only JUnit's threads enter; builds and jobs are processes.
 */
package org.oshmem.itests.release;
