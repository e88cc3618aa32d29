/** The OSHMEM API, its plugin SPI and the runtime behind them. */
@SuppressWarnings("module") // the target of the qualified exports is built later
module org.oshmem {
    requires static transitive org.jspecify;
    requires org.slf4j;

    exports org.oshmem;
    exports org.oshmem.device;
    exports org.oshmem.mca;
    exports org.oshmem.spi;
    exports org.oshmem.jvm to
            org.oshmem.tools;
    exports org.oshmem.runtime.mca to
            org.oshmem.tools;
    exports org.oshmem.runtime.simulation to
            org.oshmem.tools;
    exports org.oshmem.runtime.util to
            org.oshmem.tools;
    exports org.oshmem.runtime to
            org.oshmem.tools;

    uses org.oshmem.spi.BootstrapComponent;
    uses org.oshmem.spi.MonitorComponent;
    uses org.oshmem.spi.ScollComponent;
    uses org.oshmem.spi.SpmlComponent;
    uses org.oshmem.spi.TransferComponent;
    uses org.slf4j.spi.SLF4JServiceProvider;
}
