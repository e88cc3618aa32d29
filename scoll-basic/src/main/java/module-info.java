/** Portable collectives that use nothing but the Spml interface. */
module org.oshmem.scoll.basic {
    requires org.oshmem;

    provides org.oshmem.spi.ScollComponent with
            org.oshmem.scoll.basic.BasicComponent;
}
