package org.oshmem.spml.cuda.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KernelSourceTest {
    private static final Pattern INCLUDE = Pattern.compile("#include \"(.+\\.cuh)\"");

    @Test
    void usersGetEveryHeaderOfTheIncludeFolderByItsPlainName() throws Exception {
        Path folder = Path.of(
                KernelSource.class.getResource("/org/oshmem/spml/cuda/include").toURI());
        assertThat(KernelSource.HEADERS)
                .containsKey("oshmem.cuh")
                .containsOnlyKeys(folder.toFile().list());
    }

    @Test
    void theLibrarysKernelsComeWithAllThatTheyInclude() {
        for (KernelSource source : Set.of(
                KernelSource.builtIn("memory.cu"),
                KernelSource.builtIn("transfer.cu"),
                KernelSource.builtIn("exchange.cu", "exchange.cuh"))) {
            Set<String> included = Stream.concat(Stream.of(source.text()), source.headers().values().stream())
                    .flatMap(text -> INCLUDE.matcher(text).results())
                    .map(include -> include.group(1))
                    .collect(Collectors.toSet());
            assertThat(included)
                    .as(source.name())
                    .isNotEmpty()
                    .isSubsetOf(source.headers().keySet());
        }
    }

    @Test
    void aComponentsHeaderReplacesTheDefaultOfThatName() {
        KernelSource source = KernelSource.read(
                name -> new ByteArrayInputStream(("own " + name).getBytes(UTF_8)), "k.cu", "oshmem_scoll.cuh");
        assertThat(source.text()).isEqualTo("own k.cu");
        assertThat(source.headers())
                .containsEntry("oshmem_scoll.cuh", "own oshmem_scoll.cuh")
                .hasSameSizeAs(KernelSource.HEADERS);
    }

    @Test
    void aMissingResourceIsNamed() {
        assertThatThrownBy(() -> KernelSource.builtIn("absent.cu"))
                .hasMessage("the CUDA source absent.cu is missing from its jar");
    }
}
