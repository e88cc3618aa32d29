/* OneSided.java's twin, on OpenSHMEM 1.4, where a put with a signal is a put, a fence and a flag. */
#include <shmem.h>
#include <stdlib.h>

#include "stopwatch.h"

int main(int argc, char **argv) {
    shmem_init();
    int me = shmem_my_pe(), n = shmem_n_pes(), right = (me + 1) % n, left = (me + n - 1) % n;
    double out[64] = {0}, back[64], *inbox = shmem_calloc(64, 8);
    int page[1024] = {0}, *page_inbox = shmem_calloc(1024, 4);
    long *flags = shmem_calloc(2, 8), *counters = shmem_calloc(3, 8), *lock = shmem_calloc(1, 8), *guarded = shmem_calloc(1, 8);
    long steps = atol(argv[1]);
    shmem_barrier_all();
    started = nanos();
    for (long step = 1; step <= steps; step++) {
        out[63] = step + me;
        shmem_putmem(inbox, out, sizeof out, right);
        shmem_fence();
        shmem_long_p(flags, step, right);
        shmem_long_wait_until(flags, SHMEM_CMP_GE, step);
        int is_right = inbox[63] == step + left;

        page[1023] = step;
        shmem_int_put(page_inbox, page, 1024, left);
        shmem_fence();
        shmem_long_p(flags + 1, step, left);
        shmem_long_wait_until(flags + 1, SHMEM_CMP_GE, step);
        is_right &= page_inbox[1023] == (int)step;

        is_right &= shmem_long_atomic_fetch_add(counters, 1, right) == step - 1;
        is_right &= shmem_long_atomic_compare_swap(counters + 1, step - 1, step, right) == step - 1;
        shmem_long_atomic_add(counters + 2, 2, left);
        shmem_quiet();

        if ((step + me) % n < 2) {
            shmem_set_lock(lock);
            shmem_long_p(guarded, shmem_long_g(guarded, 0) + 1, 0);
            shmem_clear_lock(lock);
        }
        shmem_barrier_all();

        shmem_getmem(back, inbox, sizeof back, right);
        is_right &= back[63] == step + me && shmem_long_g(guarded, 0) == 2 * step && counters[2] == 2 * step;
        if (!is_right) fprintf(stderr, "wrong data in step %ld\n", step), shmem_global_exit(1);
        shmem_sync_all();
        if (pauses_after(step, steps, me, n)) shmem_sync_all(), resume();
    }
    shmem_finalize();
}
