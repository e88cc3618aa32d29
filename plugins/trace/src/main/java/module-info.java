/** Writes each call of a job to a trace. */
module org.oshmem.trace {
    requires org.oshmem;
    requires org.slf4j;

    provides org.oshmem.spi.MonitorComponent with
            org.oshmem.trace.TraceComponent;
}
