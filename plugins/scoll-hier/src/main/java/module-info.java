/** Collectives in two levels, for teams on several hosts. */
module org.oshmem.scoll.hier {
    requires org.oshmem;

    provides org.oshmem.spi.ScollComponent with
            org.oshmem.scoll.hier.HierComponent;
}
