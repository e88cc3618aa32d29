package org.oshmem.tools;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.oshmem.ShmemException;
import org.oshmem.runtime.mca.DeviceHeaders;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "headers",
        description = "Writes oshmem.cuh and the headers that it includes, for nvcc -std=c++17 -I FOLDER.",
        sortOptions = false)
final class HeadersCommand implements Callable<Integer> {
    @Mixin
    private CommonOptions common = new CommonOptions();

    @Parameters(
            paramLabel = "FOLDER",
            description = "It is made if need be. Files named oshmem*.cuh in it are replaced.")
    private Path folder = Path.of("");

    @Override
    public Integer call() throws IOException {
        Map<String, String> headers = new DeviceHeaders(common.load(common.classPath())).files();
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new ShmemException(folder + " is a file; headers takes a folder.");
        }
        Files.createDirectories(folder);
        for (Map.Entry<String, String> header : headers.entrySet()) {
            Files.writeString(folder.resolve(header.getKey()), header.getValue());
        }
        return 0;
    }
}
