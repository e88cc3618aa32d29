package org.oshmem.runtime.device;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.oshmem.spi.Gpu;

class StreamOrderTest {
    private final List<String> waits = new ArrayList<>();

    private Gpu.Stream stream(String name, boolean isCapturing) {
        return (Gpu.Stream) Proxy.newProxyInstance(
                Gpu.class.getClassLoader(),
                new Class<?>[] {Gpu.Stream.class},
                (_, method, arguments) -> switch (method.getName()) {
                    case "isCapturing" -> isCapturing;
                    case "follow" -> waits.add(name + " after " + arguments[0]);
                    default -> name;
                });
    }

    @Test
    void aStreamWaitsForTheOneBeforeOnlyWhenTheyDifferAndNeitherIsCapturing() {
        Gpu.Stream a = stream("a", false);
        Gpu.Stream b = stream("b", false);
        List.of(a, a, b, stream("captured", true), b, a).forEach(new StreamOrder()::next);
        assertThat(waits).containsExactly("b after a", "a after b");
    }
}
