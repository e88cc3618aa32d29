<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.oshmem</groupId>
    <artifactId>oshmem-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>oshmem-api</artifactId>
  <description>The API, the plugin SPI, parameters and the runtime.</description>

  <properties>
    <maven.javadoc.skip>false</maven.javadoc.skip>
    <!-- A bare name is looked up in the toolchain. -->
    <jdk25.java>java</jdk25.java>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>pad-out-of-line</id>
            <phase>process-classes</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${jdk25.java}</executable>
              <arguments>
                <argument>${project.basedir}/src/build/java/PadOutOfLine.java</argument>
                <argument>${project.build.outputDirectory}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- No toolchain is selected then, and the java on the PATH may be an older one. -->
      <id>maven-runs-on-jdk-25</id>
      <activation>
        <jdk>[25,)</jdk>
      </activation>
      <properties>
        <jdk25.java>${java.home}/bin/java</jdk25.java>
      </properties>
    </profile>
  </profiles>
</project>
