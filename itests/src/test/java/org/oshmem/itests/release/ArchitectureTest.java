package org.oshmem.itests.release;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.support.Run;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/** The layering, read off the built jars. */
class ArchitectureTest {
    private static final ModuleFinder MODULES = ModuleFinder.of(Run.CHECKOUT.resolve("tools/target/lib"));
    private static final List<ModuleReference> OURS = MODULES.findAll().stream()
            .filter(module -> module.descriptor().name().startsWith("org.oshmem"))
            .toList();
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importPaths(OURS.stream().map(ArchitectureTest::classesOf).toList());
    private static final List<String> PUBLIC =
            List.of("org.oshmem", "org.oshmem.device", "org.oshmem.mca", "org.oshmem.spi");

    private static Path classesOf(ModuleReference module) {
        String name = module.descriptor().name().replaceFirst("org.oshmem.?", "");
        return Stream.of(
                        name.isEmpty() ? "oshmem-api" : name.replace('.', '/'),
                        name.replace('.', '-'),
                        "plugins/" + name.replace('.', '-'))
                .map(folder -> Run.CHECKOUT.resolve(folder).resolve("target/classes"))
                .filter(Files::isDirectory)
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "org.oshmem,org.slf4j org.jspecify",
        "org.oshmem.spml.sm,org.oshmem",
        "org.oshmem.spml.cuda,org.oshmem com.sun.jna",
        "org.oshmem.spml.ucx,org.oshmem com.sun.jna",
        "org.oshmem.pmix,org.oshmem com.sun.jna",
        "org.oshmem.chaos,org.oshmem",
        "org.oshmem.transfer.proxy,org.oshmem.spml.cuda com.sun.jna",
        "org.oshmem.transfer.ibgda,org.oshmem.spml.cuda com.sun.jna",
        "org.oshmem.trace,org.oshmem",
        "org.oshmem.scoll.hier,org.oshmem",
        "org.oshmem.scoll.nccl,org.oshmem com.sun.jna",
        "org.oshmem.scoll.basic,org.oshmem",
        "org.oshmem.scoll.sm,org.oshmem",
        "org.oshmem.scoll.device,org.oshmem.spml.cuda"
    })
    void eachModuleReadsOnlyTheLayersBelowIt(String module, String allowed) {
        assertThat(MODULES.find(module).orElseThrow().descriptor().requires())
                .map(ModuleDescriptor.Requires::name)
                .containsExactlyInAnyOrder((allowed + " java.base").split(" "));
    }

    /** The packages are named from the top layer down, after the root itself. An order leaves no room for a cycle. */
    @ParameterizedTest
    @CsvSource({
        "org.oshmem.runtime,simulation team device relay message collective algorithm access memory stall monitor transport bootstrap waiting health mca reduce util",
        "org.oshmem.spml.cuda,stream memory driver compile",
        "org.oshmem.spml.ucx,operation worker binding"
    })
    void eachPackageUsesOnlyThoseBelowIt(String root, String order) {
        List<String> layers = Stream.concat(
                        Stream.of(root), Stream.of(order.split(" ")).map(name -> root + "." + name))
                .toList();
        assertThat(CLASSES.stream()
                        .map(JavaClass::getPackageName)
                        .filter(name -> name.startsWith(root))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(layers);
        for (int layer = 1; layer < layers.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAPackage(layers.get(layer))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(layers.subList(0, layer).toArray(String[]::new))
                    .check(CLASSES);
        }
        slices().matching(root + ".(*)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void noPartHoldsThePeThatAssemblesIt() {
        noFields().should().haveRawType("org.oshmem.runtime.Pe").check(CLASSES);
    }

    @Test
    void inTheRuntimeOnlyTheDeviceAndTheRelayCallAGpu() {
        noClasses()
                .that()
                .resideInAPackage("org.oshmem.runtime..")
                .and()
                .resideOutsideOfPackages("org.oshmem.runtime.device", "org.oshmem.runtime.relay")
                .should()
                .accessTargetWhere(DescribedPredicate.describe(
                        "the owner is a GPU or a transfer",
                        access -> access.getTargetOwner().getName().matches("org\\.oshmem\\.spi\\.(Gpu.*|Transfer)")))
                .check(CLASSES);
    }

    @Test
    void onlyTheApiAndTheSpiArePublic() {
        assertThat(OURS.stream()
                        .flatMap(module -> module.descriptor().exports().stream())
                        .filter(export -> !export.isQualified())
                        .map(ModuleDescriptor.Exports::source))
                .containsExactlyInAnyOrderElementsOf(PUBLIC);
    }

    @Test
    void theClassPathFindsTheSameComponentsAsTheModulePath() throws IOException {
        for (ModuleReference module : OURS) {
            for (ModuleDescriptor.Provides provides : module.descriptor().provides()) {
                assertThat(Files.readAllLines(classesOf(module).resolve("META-INF/services/" + provides.service())))
                        .isEqualTo(provides.providers());
            }
        }
    }

    @Test
    void nothingNamesAComponentButItsOwnModule() {
        for (String component : List.of(
                "spml.sm",
                "scoll.basic",
                "scoll.sm",
                "scoll.device",
                "scoll.hier",
                "scoll.nccl",
                "spml.ucx",
                "transfer.proxy",
                "transfer.ibgda",
                "pmix",
                "chaos",
                "trace",
                "tools")) {
            String where = "org.oshmem." + component + "..";
            noClasses()
                    .that()
                    .resideOutsideOfPackage(where)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(where)
                    .check(CLASSES);
        }
    }

    @Test
    void componentsAndBenchmarksStayOutOfTheRuntime() {
        noClasses()
                .that()
                .resideInAnyPackage("org.oshmem.spml..", "org.oshmem.scoll..", "org.oshmem.spi", "org.oshmem.mca")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.oshmem.runtime..")
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAPackage("org.oshmem.tools.bench")
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAPackage("org.oshmem.spi")
                        .and(DescribedPredicate.not(JavaClass.Predicates.type(Collective.class))))
                .check(CLASSES);
    }

    @Test
    void theBasicAlgorithmsNeverAskForAMapping() {
        noClasses()
                .that()
                .resideInAPackage("org.oshmem.scoll.basic")
                .should()
                .callMethod(Spml.class, "mapped", Region.class, int.class)
                .orShould()
                .callMethod(Spml.class, "mappedAddress", Region.class, int.class)
                .check(CLASSES);
    }

    @Test
    void librariesUseNoUnsafeAndNeitherPrintNorExit() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("sun.misc", "jdk.internal..")
                .check(CLASSES);
        noClasses()
                .that()
                .resideOutsideOfPackage("org.oshmem.tools..")
                .should()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "err")
                .check(CLASSES);
        // The one exception is globalExit in a program that runs alone.
        noClasses()
                .that()
                .resideOutsideOfPackage("org.oshmem.tools..")
                .and()
                .doNotHaveFullyQualifiedName("org.oshmem.runtime.bootstrap.ThreadJob$Member")
                .should()
                .callMethod(System.class, "exit", int.class)
                .check(CLASSES);
    }

    @Test
    void publicClassesAreFinalSaveThoseMadeForExtending() {
        classes()
                .that()
                .resideInAnyPackage(PUBLIC.toArray(String[]::new))
                .and()
                .arePublic()
                .and()
                .areNotInterfaces()
                .and()
                .haveNameNotMatching(".*\\.(ShmemException|Forwarding\\w+|NonBlockingAlgorithm|Op)") // Op is sealed
                .should()
                .haveModifier(com.tngtech.archunit.core.domain.JavaModifier.FINAL)
                .check(CLASSES);
    }
}
