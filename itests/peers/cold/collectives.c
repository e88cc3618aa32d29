/* Collectives.java's twin, on MPI. */
#include <mpi.h>
#include <stdlib.h>

#include "stopwatch.h"

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    int me, n;
    MPI_Comm_rank(world, &me);
    MPI_Comm_size(world, &n);
    int left = (me + n - 1) % n, sum, *pairs = calloc(2 * n, sizeof(int));
    static float values[1024], largest[1024];
    static unsigned char page[4096];
    long up_to_me, steps = atol(argv[1]);
    MPI_Barrier(world);
    started = nanos();
    for (long step = 1; step <= steps; step++) {
        int small = step % 1000, root = step % n, pair[2] = {small, small + me};
        MPI_Allreduce(pair, &sum, 1, MPI_INT, MPI_SUM, world);
        values[1023] = small + me;
        MPI_Allreduce(values, largest, 1024, MPI_FLOAT, MPI_MAX, world);
        MPI_Allgather(pair, 2, MPI_INT, pairs, 2, MPI_INT, world);
        long share = step;
        MPI_Scan(&share, &up_to_me, 1, MPI_LONG, MPI_SUM, world);
        if (me == root) page[4095] = step;
        MPI_Bcast(page, 4096, MPI_BYTE, root, world);
        if (sum != small * n || largest[1023] != small + n - 1 || pairs[2 * left + 1] != small + left
                || up_to_me != step * (me + 1) || page[4095] != (unsigned char)step) MPI_Abort(world, 1);
        if (pauses_after(step, steps, me, n)) MPI_Barrier(world), resume();
    }
    return MPI_Finalize();
}
