/** Kernels drive an mlx5 NIC themselves. */
module org.oshmem.transfer.ibgda {
    requires org.oshmem.spml.cuda;
    requires com.sun.jna;

    provides org.oshmem.spi.TransferComponent with
            org.oshmem.transfer.ibgda.IbgdaComponent;
}
