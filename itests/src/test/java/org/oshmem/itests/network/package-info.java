/**
 * Tests of jobs whose PEs do not share memory. {@code NetworkTest} uses UCX on the loopback device,
 * {@code ClusterTest} uses mpirun on two network namespaces, and {@code EmbeddingTest} joins PEs through the builder.
 *
 * <p>JUnit's threads start the jobs, whose PEs are threads of this JVM or launched processes.
 */
package org.oshmem.itests.network;
