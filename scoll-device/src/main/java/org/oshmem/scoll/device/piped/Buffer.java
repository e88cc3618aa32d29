package org.oshmem.scoll.device.piped;

import org.oshmem.spi.Region;

/** A team's scratch memory on the GPU. Its algorithms share it, since none leaves anything there between calls. */
record Buffer(Region region, long offset, long bytes) {}
