package org.oshmem.itests.model;

import org.oshmem.Allocator;
import org.oshmem.Shmem;
import org.oshmem.testkit.model.ElementOracle;
import org.oshmem.testkit.model.TransferOracle;

/** The test kit's models of puts and gets, for jobs that its suites do not run. */
public final class TransferModel {
    private TransferModel() {}

    public static void check(Shmem shmem, Allocator remoteSpace, Allocator localSpace) {
        TransferOracle.check(shmem, remoteSpace, localSpace, 240, 64, 1);
    }

    public static void checkElements(Shmem shmem, Allocator space) {
        ElementOracle.check(shmem, space);
    }
}
