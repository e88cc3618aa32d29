/** Conformance suites for plugins. */
module org.oshmem.testkit {
    requires transitive org.junit.jupiter.api;
    requires transitive org.oshmem;

    exports org.oshmem.testkit;

    uses org.oshmem.spi.ScollComponent;
    uses org.oshmem.spi.SpmlComponent;

    provides org.oshmem.spi.MonitorComponent with
            org.oshmem.testkit.witness.AlgorithmWitness;
    provides org.oshmem.spi.ScollComponent with
            org.oshmem.testkit.inspect.StandIn;
    provides org.oshmem.spi.SpmlComponent with
            org.oshmem.testkit.witness.TransportWitness;
}
