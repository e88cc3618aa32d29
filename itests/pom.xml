<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.oshmem</groupId>
    <artifactId>oshmem-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>oshmem-itests</artifactId>
  <description>Whole jobs, packaging and architecture rules.</description>

  <dependencies>
    <dependency>
      <groupId>org.oshmem</groupId>
      <artifactId>oshmem-tools</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.oshmem</groupId>
      <artifactId>oshmem-examples</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-console</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.oshmem</groupId>
      <artifactId>oshmem-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <!-- These take minutes together: builds, compilers of C++ and CUDA, and mpirun. The profile "all" runs them too. -->
    <itests.excluded>ReleaseTest, PackagingTest, ManualCommandsTest, SimulatedGpuTest, DeviceCodeTest, StreamKernelsTest, ClusterTest, PmixLifeTest</itests.excluded>
    <itests.allTransports>false</itests.allTransports>
    <!-- For the JVM that runs the jobs of threads. -->
    <itests.jvm.options>${tests.jvm.options}</itests.jvm.options>
    <!-- These mostly wait for short timeouts. They can share the machine with each other, but not with busy tests. -->
    <itests.waiting>StallTest, DeadlockTest, ThreadFailureTest</itests.waiting>
  </properties>

  <build>
    <testResources>
      <testResource>
        <directory>src/test/resources</directory>
      </testResource>
      <testResource>
        <!-- Launched PEs run the kit's models too, and of our tests they get only this folder. -->
        <directory>../plugins/testkit/target/classes</directory>
        <includes>
          <include>org/oshmem/testkit/model/*</include>
        </includes>
      </testResource>
    </testResources>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <!-- The tests run bin/oshmem, so they wait until the jars are packaged. -->
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>**/*$*</exclude>
            <exclude>${itests.excluded}</exclude>
          </excludes>
          <systemPropertyVariables>
            <oshmem.allTransports>${itests.allTransports}</oshmem.allTransports>
          </systemPropertyVariables>
          <!-- For the executions that enable parallel tests. -->
          <properties>
            <configurationParameters>
              junit.jupiter.execution.parallel.mode.default = concurrent
              junit.jupiter.execution.parallel.config.strategy = fixed
              junit.jupiter.execution.parallel.config.fixed.parallelism = 4
              junit.jupiter.execution.parallel.config.fixed.max-pool-size = 4
              junit.jupiter.testclass.order.default = org.junit.jupiter.api.ClassOrderer$OrderAnnotation
            </configurationParameters>
          </properties>
        </configuration>
        <executions>
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
            <configuration>
              <argLine>--enable-native-access=ALL-UNNAMED ${itests.jvm.options}</argLine>
              <excludedGroups>concurrent</excludedGroups>
              <excludes combine.children="append">
                <exclude>${itests.waiting}</exclude>
              </excludes>
            </configuration>
          </execution>
          <execution>
            <!-- The tests that are marked @Concurrent, in a JVM of their own. -->
            <id>concurrent</id>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>concurrent</groups>
              <!-- A class can have tests of both kinds, and one report must not replace the other. -->
              <reportNameSuffix>concurrent</reportNameSuffix>
              <systemPropertyVariables>
                <junit.jupiter.execution.parallel.enabled>true</junit.jupiter.execution.parallel.enabled>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- For gpu-suite, which runs the tests on a machine without Maven. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/junit</outputDirectory>
              <includeGroupIds>org.junit,org.opentest4j,org.assertj,org.apiguardian</includeGroupIds>
              <stripVersion>true</stripVersion>
              <silent>true</silent>
            </configuration>
          </execution>
          <execution>
            <id>copy-testkit</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/junit</outputDirectory>
              <includeArtifactIds>oshmem-testkit</includeArtifactIds>
              <overWriteReleases>true</overWriteReleases>
              <stripVersion>true</stripVersion>
              <silent>true</silent>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- .ci/run turns it on with -Pall. -->
      <id>all</id>
      <properties>
        <itests.excluded>none</itests.excluded>
        <itests.allTransports>true</itests.allTransports>
        <!-- With the optimising compiler, which is the one that exposes a missing acquire or release. -->
        <itests.jvm.options>-XX:+UseSerialGC</itests.jvm.options>
      </properties>
    </profile>
    <profile>
      <!-- Off with -Dtest, which replaces the includes and so would run the chosen tests here a second time. -->
      <id>waiting-tests</id>
      <activation>
        <property>
          <name>!test</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>waiting</id>
                <phase>integration-test</phase>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <includes>
                    <include>${itests.waiting}</include>
                  </includes>
                  <systemPropertyVariables>
                    <junit.jupiter.execution.parallel.enabled>true</junit.jupiter.execution.parallel.enabled>
                  </systemPropertyVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
