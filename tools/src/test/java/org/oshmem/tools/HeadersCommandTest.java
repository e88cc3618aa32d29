package org.oshmem.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code oshmem headers} writes. */
class HeadersCommandTest {

    @Test
    void headersWritesWhatTheSelectedComponentsGive(@TempDir Path folder) throws Exception {
        Path include = folder.resolve("new folder/include");
        Outcome.of("headers", include).assertQuietSuccess();
        assertThat(include.resolve("oshmem.cuh")).isRegularFile();
        assertThat(include.resolve("oshmem_scoll.cuh")).content().contains("oshmem_scoll_device_1");
        Outcome.of("headers --mca scoll basic", include).assertQuietSuccess();
        assertThat(include.resolve("oshmem_scoll.cuh")).content().contains("none of the selected scoll components");
        assertThat(Outcome.of("headers", include.resolve("oshmem.cuh")).err()).contains("is a file");
        assertThat(Outcome.of("headers --mca spml sm", include).err()).contains("no spml has a header for kernels");
    }
}
