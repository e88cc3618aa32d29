/** Kernels reach other hosts through a Java thread. */
module org.oshmem.transfer.proxy {
    requires org.oshmem.spml.cuda;
    requires com.sun.jna;

    provides org.oshmem.spi.TransferComponent with
            org.oshmem.transfer.proxy.ProxyComponent;
}
