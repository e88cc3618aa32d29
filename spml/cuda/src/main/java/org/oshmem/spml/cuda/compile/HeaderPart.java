package org.oshmem.spml.cuda.compile;

import java.util.Map;
import org.oshmem.spi.DeviceCode;

/** A component's part of {@code oshmem.cuh}, for a component that needs no scratch memory in each team. */
public record HeaderPart(Map<String, String> headers, String marker) implements DeviceCode {}
