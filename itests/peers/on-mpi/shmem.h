/* The OpenSHMEM calls that our C programs make, on MPI's one-sided calls, so that they run on any MPI. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { SHMEM_REDUCE_SYNC_SIZE = 1, SHMEM_REDUCE_MIN_WRKDATA_SIZE = 1, SHMEM_SYNC_VALUE = 0, SHMEM_CMP_GE };
static MPI_Win heap_window;
static char *heap;
static size_t heap_used, heap_size;

#define AT(address) ((const char *)(address) - heap)

static inline int shmem_my_pe(void) { int pe; MPI_Comm_rank(MPI_COMM_WORLD, &pe); return pe; }
static inline int shmem_n_pes(void) { int pes; MPI_Comm_size(MPI_COMM_WORLD, &pes); return pes; }
static inline void shmem_global_exit(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

/* SHMEM_SYMMETRIC_SIZE must be in MiB. */
static inline void shmem_init(void) {
    const char *size = getenv("SHMEM_SYMMETRIC_SIZE");
    heap_size = (size_t)(size ? atoi(size) : 128) << 20;
    MPI_Init(NULL, NULL);
    MPI_Win_allocate(heap_size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &heap, &heap_window);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, heap_window);
}

static inline void shmem_finalize(void) {
    MPI_Win_unlock_all(heap_window);
    MPI_Win_free(&heap_window);
    MPI_Finalize();
}

static inline void shmem_quiet(void) { MPI_Win_flush_all(heap_window); }
static inline void shmem_fence(void) { shmem_quiet(); }
static inline void shmem_sync_all(void) { MPI_Barrier(MPI_COMM_WORLD); }

static inline void shmem_barrier_all(void) {
    shmem_quiet();
    MPI_Win_sync(heap_window);
    shmem_sync_all();
    MPI_Win_sync(heap_window);
}

static inline void *shmem_calloc(size_t count, size_t size) {
    char *array = heap + heap_used;
    heap_used += (count * size + 127) / 128 * 128;
    if (heap_used > heap_size) shmem_global_exit(1);
    memset(array, 0, count * size);
    shmem_barrier_all();
    return array;
}

static inline void *shmem_malloc(size_t size) { return shmem_calloc(size, 1); }

static inline void shmem_putmem(void *dest, const void *source, size_t bytes, int pe) {
    MPI_Put(source, bytes, MPI_BYTE, pe, AT(dest), bytes, MPI_BYTE, heap_window);
    MPI_Win_flush_local(pe, heap_window);
}

static inline void shmem_getmem(void *dest, const void *source, size_t bytes, int pe) {
    MPI_Get(dest, bytes, MPI_BYTE, pe, AT(source), bytes, MPI_BYTE, heap_window);
    MPI_Win_flush_local(pe, heap_window);
}

static inline void shmem_int_put(int *dest, const int *source, size_t count, int pe) { shmem_putmem(dest, source, count * sizeof *dest, pe); }
static inline void shmem_long_p(long *dest, long value, int pe) { shmem_putmem(dest, &value, sizeof value, pe); }
static inline long shmem_long_g(const long *source, int pe) { long value; shmem_getmem(&value, source, sizeof value, pe); return value; }

/* MPI may read an operand until the next flush. Keeping many saves a flush for each. */
static inline void accumulate(void *dest, long value, MPI_Op op, int pe) {
    static long operands[256];
    static int used;
    if (used == 256) MPI_Win_flush_local_all(heap_window), used = 0;
    operands[used] = value;
    MPI_Accumulate(operands + used++, 1, MPI_LONG, pe, AT(dest), 1, MPI_LONG, op, heap_window);
}

static inline void shmem_ulong_atomic_xor(unsigned long *dest, unsigned long value, int pe) { accumulate(dest, value, MPI_BXOR, pe); }
static inline void shmem_long_atomic_add(long *dest, long value, int pe) { accumulate(dest, value, MPI_SUM, pe); }
static inline void shmem_long_atomic_inc(long *dest, int pe) { accumulate(dest, 1, MPI_SUM, pe); }

static inline long shmem_long_atomic_fetch_add(long *dest, long value, int pe) {
    long old;
    MPI_Fetch_and_op(&value, &old, MPI_LONG, pe, AT(dest), MPI_SUM, heap_window);
    MPI_Win_flush(pe, heap_window);
    return old;
}

static inline long shmem_long_atomic_compare_swap(long *dest, long expected, long value, int pe) {
    long old;
    MPI_Compare_and_swap(&value, &expected, &old, MPI_LONG, pe, AT(dest), heap_window);
    MPI_Win_flush(pe, heap_window);
    return old;
}

/* An MPI may serve other ranks' one-sided calls only while this rank is inside a call. */
static inline void make_progress(void) {
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static inline void shmem_long_wait_until(volatile long *word, int only_ge, long value) {
    while (*word < value) make_progress();
    MPI_Win_sync(heap_window);
}

static inline void shmem_set_lock(long *lock) {
    while (shmem_long_atomic_compare_swap(lock, 0, 1, 0) != 0) make_progress();
}

static inline void shmem_clear_lock(long *lock) {
    shmem_quiet();
    shmem_long_atomic_compare_swap(lock, 1, 0, 0);
}

/* Only over all PEs. */
static inline void shmem_long_sum_to_all(long *dest, const long *source, int count, int start, int log_stride, int size, long *work, long *sync) {
    MPI_Allreduce(source, dest, count, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
}
