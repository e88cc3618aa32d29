/** The oshmem command. */
module org.oshmem.tools {
    requires org.oshmem;
    requires com.fasterxml.jackson.core;
    requires info.picocli;
    requires org.slf4j;
    requires java.management;
    requires jdk.compiler;
    requires jdk.management;
    requires ch.qos.logback.classic;
    requires ch.qos.logback.core;

    opens org.oshmem.tools to
            info.picocli;

    provides org.oshmem.spi.BootstrapComponent with
            org.oshmem.tools.pe.LauncherComponent;
    provides ch.qos.logback.classic.spi.Configurator with
            org.oshmem.tools.pe.LogSetup;
}
