package org.oshmem.tools.report;

/**
 * The header of a trace file, which identifies the PE that wrote it.
 *
 * @param clock the lowest PE that shares this one's clock
 * @param originNanos that clock's reading at the file's time 0
 */
record PeHeader(int pe, String program, String host, int clock, long originNanos, long originUnixMicros) {}
