/**
 * Tests of the API's promises, mostly against sequential models: transfers, atomics, collectives, teams, messages and
 * misuse. {@code SpecificationTest} follows the OpenSHMEM specification, and {@code ConformanceTest} runs the test kit
 * on our own components.
 *
 * <p>JUnit's threads start the jobs, and most assertions run on the threads of the PEs.
 */
package org.oshmem.itests.api;
