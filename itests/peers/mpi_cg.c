/* examples/ConjugateGradient.java in C, step for step. usage: mpi_cg ROWS */
#include <math.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
enum { MAX_ITERATIONS = 10000, LINKS = 5, REACH_BITS = 14 };
static const double TOLERANCE = 1e-8, SHIFT = 0.01;

static int me, ranks, size, rows_on_a_rank, first, rows, ghost_count, *starts, *columns, *ghosts, *links;
static double *values, *x, *r, *q, *p;
static int *recv_counts, *recv_starts, *send_counts, *send_starts, *wanted, wanted_count;
static double *packed;

static int is_mine(int row) { return row >= first && row < first + rows; }

static uint64_t random_word(uint64_t i) {
    uint64_t x = (i + 1) * 0x9E3779B97F4A7C15ull;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ull;
    x = (x ^ x >> 27) * 0x94D049BB133111EBull;
    return x ^ x >> 31;
}

static void for_each_link(void (*visit)(int my_row, int column, double weight)) {
    for (int from = first > 1 << REACH_BITS ? first - (1 << REACH_BITS) : 0; from < first + rows; from++) {
        for (int link = 0; link < LINKS; link++) {
            uint64_t bits = random_word((uint64_t)from * LINKS + link);
            int reach = 2 << (bits >> 48) % REACH_BITS, to = from + 1 + (bits & (reach - 1));
            double weight = 0.5 + (bits >> 24 & 0xFFFF) * 0x1p-16;
            if (to < size && is_mine(from)) visit(from - first, to, weight);
            if (is_mine(to)) visit(to - first, from, weight);
        }
    }
}

static void count_link(int row, int column, double weight) { links[row]++; }

static void enter_link(int row, int column, double weight) {
    int at = starts[row + 1] - links[row]--;
    columns[at] = column, values[at] = -weight, values[starts[row]] += weight;
}

static void make_matrix(void) {
    rows_on_a_rank = (size + ranks - 1) / ranks;
    first = fmin(me * rows_on_a_rank, size), rows = fmin(rows_on_a_rank, size - first);
    links = calloc(rows, sizeof(int)), starts = calloc(rows + 1, sizeof(int));
    for_each_link(count_link);
    for (int i = 0; i < rows; i++) starts[i + 1] = starts[i] + 1 + links[i];
    columns = malloc(starts[rows] * sizeof(int)), values = malloc(starts[rows] * sizeof(double));
    for (int i = 0; i < rows; i++) columns[starts[i]] = first + i, values[starts[i]] = SHIFT;
    for_each_link(enter_link);

    int *place = calloc(size, sizeof(int));
    ghosts = malloc(size * sizeof(int));
    for (int k = 0; k < starts[rows]; k++) place[columns[k]] = 1;
    for (int row = 0; row < size; row++) {
        if (is_mine(row)) place[row] = row - first;
        else if (place[row]) place[row] = rows + ghost_count, ghosts[ghost_count++] = row;
    }
    for (int k = 0; k < starts[rows]; k++) columns[k] = place[columns[k]];
    free(place);
}

static int *starts_of(const int *counts) {
    int *sums = calloc(ranks + 1, sizeof(int));
    for (int i = 0; i < ranks; i++) sums[i + 1] = sums[i] + counts[i];
    return sums;
}

static void make_halo(void) {
    recv_counts = calloc(ranks, sizeof(int)), send_counts = calloc(ranks, sizeof(int));
    for (int i = 0; i < ghost_count; i++) recv_counts[ghosts[i] / rows_on_a_rank]++;
    MPI_Alltoall(recv_counts, 1, MPI_INT, send_counts, 1, MPI_INT, WORLD);
    recv_starts = starts_of(recv_counts), send_starts = starts_of(send_counts), wanted_count = send_starts[ranks];
    wanted = malloc(wanted_count * sizeof(int)), packed = malloc(wanted_count * sizeof(double));
    MPI_Alltoallv(ghosts, recv_counts, recv_starts, MPI_INT, wanted, send_counts, send_starts, MPI_INT, WORLD);
}

static void fetch_ghosts(double *vector) {
    MPI_Request requests[2 * ranks], *next = requests;
    for (int i = 0; i < wanted_count; i++) packed[i] = vector[wanted[i] - first];
    for (int pe = 0; pe < ranks; pe++) {
        if (recv_counts[pe]) MPI_Irecv(vector + rows + recv_starts[pe], recv_counts[pe], MPI_DOUBLE, pe, 0, WORLD, next++);
        if (send_counts[pe]) MPI_Isend(packed + send_starts[pe], send_counts[pe], MPI_DOUBLE, pe, 0, WORLD, next++);
    }
    MPI_Waitall(next - requests, requests, MPI_STATUSES_IGNORE);
}

static double sum_over_ranks(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    return value;
}

static double multiply(void) {
    double pq = 0;
    for (int i = 0; i < rows; i++) {
        double product = 0;
        for (int k = starts[i]; k < starts[i + 1]; k++) product += values[k] * p[columns[k]];
        q[i] = product;
        pq += p[i] * product;
    }
    return pq;
}

static double advance(double alpha) {
    double rr = 0;
    for (int i = 0; i < rows; i++) {
        double residual = r[i] - alpha * q[i];
        x[i] += alpha * p[i];
        r[i] = residual;
        rr += residual * residual;
    }
    return rr;
}

static int solve(void) {
    memcpy(p, r, rows * sizeof(double));
    double rr = sum_over_ranks(advance(0)), goal = rr * TOLERANCE * TOLERANCE;
    int iterations = 0;
    for (; rr > goal && iterations < MAX_ITERATIONS; iterations++) {
        fetch_ghosts(p);
        double alpha = rr / sum_over_ranks(multiply()), before = rr;
        rr = sum_over_ranks(advance(alpha));
        double beta = rr / before;
        for (int i = 0; i < rows; i++) p[i] = r[i] + beta * p[i];
    }
    return iterations;
}

static double solution(int row) { return 1 + row % 7 + sin(row * 1e-4); }

int main(int argc, char **argv) {
    if (argc != 2) return fputs("usage: mpi_cg ROWS\n", stderr), 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &me);
    MPI_Comm_size(WORLD, &ranks);
    size = atoi(argv[1]);
    make_matrix();
    x = calloc(rows, sizeof(double)), r = malloc(rows * sizeof(double)), q = malloc(rows * sizeof(double));
    p = malloc((rows + ghost_count) * sizeof(double));
    for (int i = 0; i < rows + ghost_count; i++) p[i] = solution(i < rows ? first + i : ghosts[i - rows]);
    multiply();
    memcpy(r, q, rows * sizeof(double));

    MPI_Barrier(WORLD);
    double start = MPI_Wtime();
    make_halo();
    int iterations = solve(), wrong = 0;
    double seconds = MPI_Wtime() - start;
    for (int i = 0; i < rows; i++) wrong += !(fabs(x[i] - solution(first + i)) < 1e-3);
    if (sum_over_ranks(wrong) > 0) fputs("the solution is wrong\n", stderr), MPI_Abort(WORLD, 1);
    if (me == 0) printf("right; %.6f s for %d iterations\n", seconds, iterations);
    return MPI_Finalize();
}
