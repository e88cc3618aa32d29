package org.oshmem.spml.cuda.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** For tests of large sources: stopping at PTX takes a quarter of the time that machine code takes. */
public final class Ptx {
    private Ptx() {}

    public static String of(Nvrtc nvrtc, KernelSource source, int architecture) {
        return new String(nvrtc.compile(source, new Toolchain.Target(architecture, true)), ISO_8859_1);
    }
}
