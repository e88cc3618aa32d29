/* Stopwatch.java's twin. */
#include <stdio.h>
#include <time.h>

static long started, paused, next_mark = 1;

static long nanos(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000L + t.tv_nsec;
}

static int pauses_after(long step, long steps, int me, int n) {
    if (step != next_mark && step != steps) return 0;
    paused = nanos();
    next_mark *= 10;
    if (me == 0) printf("steps,%ld,%d,%ld\n", step, n, paused - started);
    return 1;
}

static void resume(void) { started += nanos() - paused; }
