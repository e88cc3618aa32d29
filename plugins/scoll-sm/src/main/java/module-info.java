/** The tuned collectives for one host. */
module org.oshmem.scoll.sm {
    requires org.oshmem;

    provides org.oshmem.spi.ScollComponent with
            org.oshmem.scoll.sm.SmComponent;
}
