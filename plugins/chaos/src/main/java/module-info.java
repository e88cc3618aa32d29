/** A transport wrapper that delays and reorders what the specification allows. */
module org.oshmem.chaos {
    requires org.oshmem;

    provides org.oshmem.spi.SpmlComponent with
            org.oshmem.chaos.ChaosComponent;
}
