package com.example;

import org.junit.jupiter.api.TestFactory;
import org.oshmem.testkit.ScollConformance;

class BruckTest {
    @TestFactory
    ScollConformance conforms() {
        return ScollConformance.of("bruck");
    }
}
