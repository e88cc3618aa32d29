/* examples/Gups.java, Histogram.java and BucketSort.java in C, step for step. usage: shmem_apps NAME SIZE */
#include <shmem.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BINS_ON_A_PE = 1 << 14, RANGE_OF_A_PE = 1 << 16 };
static int me, npes;
static long sync_words[SHMEM_REDUCE_SYNC_SIZE], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE + 1], mine, total;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}

static double lower(double best, double start) {
    double took = now() - start;
    return took < best ? took : best;
}

static uint64_t random_word(long count, long i) {
    uint64_t x = (me * count + i + 1) * 0x9E3779B97F4A7C15ull;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ull;
    x = (x ^ x >> 27) * 0x94D049BB133111EBull;
    return x ^ x >> 31;
}

static int *random_ints(long count, int bound) {
    int *values = malloc(count * sizeof(int));
    for (long i = 0; i < count; i++) values[i] = random_word(count, i) % bound;
    return values;
}

static void require(int holds) {
    if (!holds) fputs("wrong result\n", stderr), shmem_global_exit(1);
}

static void require_sum_of_zero(long own) {
    mine = own;
    shmem_barrier_all();
    shmem_long_sum_to_all(&total, &mine, 1, 0, 0, npes, work, sync_words);
    require(total == 0);
}

static void gups(long words) {
    unsigned long *table = shmem_calloc(words, sizeof *table);
    double best = 1e9;
    for (int round = 1; round <= 6; round++) {
        shmem_barrier_all();
        double start = now();
        for (long i = 0; i < 4 * words; i++) {
            uint64_t word = random_word(4 * words, i);
            shmem_ulong_atomic_xor(table + (word & (words - 1)), word, (word >> 40) * npes >> 24);
        }
        shmem_barrier_all();
        best = lower(best, start);
        unsigned long bits = 0;
        for (long i = 0; i < words; i++) bits |= table[i];
        require((bits == 0) == (round % 2 == 0));
    }
    if (me == 0) printf("right; %.6f s for the updates\n", best);
}

static void histogram(long count) {
    int *samples = random_ints(count, npes * BINS_ON_A_PE);
    long *bins = shmem_malloc(BINS_ON_A_PE * sizeof(long)), difference = 0;
    double best = 1e9;
    for (int round = 0; round < 6; round++) {
        memset(bins, 0, BINS_ON_A_PE * sizeof(long));
        shmem_barrier_all();
        double start = now();
        for (long i = 0; i < count; i++) shmem_long_atomic_inc(bins + samples[i] % BINS_ON_A_PE, samples[i] / BINS_ON_A_PE);
        shmem_barrier_all();
        best = lower(best, start);
    }
    for (long i = 0; i < count; i++) difference += 1 + samples[i];
    for (long bin = 0; bin < BINS_ON_A_PE; bin++) difference -= bins[bin] * (1 + me * BINS_ON_A_PE + bin);
    require_sum_of_zero(difference);
    if (me == 0) printf("right; %.6f s for the counting\n", best);
}

static void bucket_sort(long count) {
    int *keys = random_ints(count, npes * RANGE_OF_A_PE), *outbox = shmem_malloc(count * sizeof(int));
    int *inbox = shmem_malloc((count + count / 8 + 1000) * sizeof(int));
    long *received = shmem_malloc(sizeof(long)), counts[npes], next[npes];
    double best_exchange = 1e9, best_total = 1e9;
    for (int round = 0; round < 8; round++) {
        *received = 0;
        shmem_barrier_all();
        double start = now();
        memset(counts, 0, sizeof counts);
        for (long i = 0; i < count; i++) counts[keys[i] / RANGE_OF_A_PE]++;
        for (int pe = 0; pe < npes; pe++) next[pe] = pe == 0 ? 0 : next[pe - 1] + counts[pe - 1];
        for (long i = 0; i < count; i++) outbox[next[keys[i] / RANGE_OF_A_PE]++] = keys[i];
        shmem_barrier_all();
        double sending = now();
        for (long pe = 0, from = 0; pe < npes; from += counts[pe++]) {
            shmem_int_put(inbox + shmem_long_atomic_fetch_add(received, counts[pe], pe), outbox + from, counts[pe], pe);
        }
        shmem_barrier_all();
        best_exchange = lower(best_exchange, sending);
        int *occurrences = calloc(RANGE_OF_A_PE, sizeof(int));
        for (long i = 0, n = *received; i < n; i++) occurrences[inbox[i] - me * RANGE_OF_A_PE]++;
        best_total = lower(best_total, start);
        long difference = 0;
        for (long i = 0; i < count; i++) difference += 1 + keys[i];
        for (long key = 0; key < RANGE_OF_A_PE; key++) difference -= occurrences[key] * (1 + me * RANGE_OF_A_PE + key);
        require_sum_of_zero(difference);
        free(occurrences);
    }
    if (me == 0) printf("right; %.6f s for the exchange; %.6f s in all\n", best_exchange, best_total);
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: shmem_apps (Gups | Histogram | BucketSort) SIZE\n", stderr), 2;
    for (int i = 0; i < SHMEM_REDUCE_SYNC_SIZE; i++) sync_words[i] = SHMEM_SYNC_VALUE;
    shmem_init();
    me = shmem_my_pe();
    npes = shmem_n_pes();
    long size = atol(argv[2]);
    !strcmp(argv[1], "Gups") ? gups(1L << size) : !strcmp(argv[1], "Histogram") ? histogram(size) : bucket_sort(size);
    shmem_finalize();
}
