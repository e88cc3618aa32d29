/** Other hosts, through UCX. */
module org.oshmem.spml.ucx {
    requires org.oshmem;
    requires com.sun.jna;

    provides org.oshmem.spi.SpmlComponent with
            org.oshmem.spml.ucx.UcxComponent;
}
