/**
 * Checks that run calls on a job and compare the results with a sequential model, such as {@code CollectiveModel},
 * {@code AlltoallModel} and {@code TransferModel}.
 *
 * <p>Every PE of a job enters a check, on its own thread. This package uses only {@code fake} and {@code support}.
 */
package org.oshmem.itests.model;
