/** Collectives and messages on GPUs, through NCCL. */
module org.oshmem.scoll.nccl {
    requires org.oshmem;
    requires com.sun.jna;

    // JNA reads the fields of Nccl.UniqueId by reflection.
    opens org.oshmem.scoll.nccl to
            com.sun.jna;

    provides org.oshmem.spi.ScollComponent with
            org.oshmem.scoll.nccl.NcclComponent;
}
