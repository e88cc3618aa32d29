/** Joins the jobs of mpirun and srun. */
module org.oshmem.pmix {
    requires org.oshmem;
    requires com.sun.jna;
    requires org.slf4j;

    provides org.oshmem.spi.BootstrapComponent with
            org.oshmem.pmix.PmixComponent;
}
