package org.oshmem.runtime.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResourcesTest {
    @Test
    void releasesEachOnceInReverseOrderEvenIfOneThrows() {
        List<String> released = new ArrayList<>();
        Resources resources = new Resources();
        resources.add(() -> released.add("first"));
        resources.add(() -> {
            throw new IllegalStateException("this failure is part of the test");
        });
        resources.add(() -> resources.add(() -> released.add("added while closing")));
        resources.add(() -> released.add("last"));
        resources.close();
        resources.close();
        assertThat(released).containsExactly("last", "added while closing", "first");
    }
}
