package org.oshmem.spml.cuda.compile;

import java.util.Map;
import org.oshmem.spi.DeviceCode;

/** A component's part of {@code oshmem.cuh}, for one that needs no memory in teams. */
public record HeaderPart(Map<String, String> headers, String marker) implements DeviceCode {}
