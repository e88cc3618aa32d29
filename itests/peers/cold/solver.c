/* Solver.java's twin, on MPI. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    int me, n;
    MPI_Comm_rank(world, &me);
    MPI_Comm_size(world, &n);
    int right = (me + 1) % n, left = (me + n - 1) % n;
    double out[64] = {0}, from_left[64], from_right[64], part[4] = {0}, sum[4];
    long *sent = calloc(n, 8), *got = calloc(n, 8), steps = atol(argv[1]);
    MPI_Barrier(world);
    double start = MPI_Wtime();
    for (long step = 1, next = 1; step <= steps; step++) {
        MPI_Request halo[4];
        out[0] = step + me;
        MPI_Irecv(from_left, 64, MPI_DOUBLE, left, 0, world, halo);
        MPI_Irecv(from_right, 64, MPI_DOUBLE, right, 1, world, halo + 1);
        MPI_Isend(out, 64, MPI_DOUBLE, right, 0, world, halo + 2);
        MPI_Isend(out, 64, MPI_DOUBLE, left, 1, world, halo + 3);
        MPI_Waitall(4, halo, MPI_STATUSES_IGNORE);
        part[0] = step;
        MPI_Allreduce(part, sum, 1, MPI_DOUBLE, MPI_SUM, world);
        double total = sum[0];
        MPI_Allreduce(part, sum, 4, MPI_DOUBLE, MPI_MAX, world);
        long order = me == 0 ? step : -1;
        MPI_Bcast(&order, 1, MPI_LONG, 0, world);
        sent[right] = step;
        MPI_Alltoall(sent, 1, MPI_LONG, got, 1, MPI_LONG, world);
        if (from_left[0] != step + left || total != step * n || order != step || got[left] != step) MPI_Abort(world, 1);
        if (step == next || step == steps) {
            next *= 10;
            double pause = MPI_Wtime();
            if (me == 0) printf("solver,%ld,%d,%.0f\n", step, n, (pause - start) * 1e9);
            MPI_Barrier(world);
            start += MPI_Wtime() - pause;
        }
    }
    return MPI_Finalize();
}
