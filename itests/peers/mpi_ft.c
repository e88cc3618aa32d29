/* examples/NasFt.java in C, step for step, for numbers of ranks that divide the grid. usage: mpi_ft S|W|A|B */
#include <math.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_POINTS = 512, MAX_STEPS = 20, PADDING = 8 }; /* rows a power of two apart would share cache sets */
static int me, ranks, nx, ny, nz, planes, columns, block;
static double *space, *blocks, *spectrum, *evolved, transposing;

typedef struct {
    int n, width, reversed[MAX_POINTS];
    double cos[MAX_POINTS], sin[MAX_POINTS], *re[MAX_POINTS], *im[MAX_POINTS];
} Sheet;
static Sheet along_x, along_y, along_z;

/* Touched now, as symmetric memory is. */
static double *doubles(long count) {
    volatile double *values = aligned_alloc(4096, count * sizeof(double));
    for (long i = 0; i < count; i += 512) values[i] = 0;
    return (double *)values;
}

static void make_sheet(Sheet *s, int n, int width) {
    double *rows = doubles(2L * n * (width + PADDING));
    s->n = n, s->width = width;
    for (int k = 0; k < n; k++) {
        s->reversed[k] = s->reversed[k / 2] / 2 + k % 2 * n / 2;
        s->cos[k] = cos(2 * M_PI * k / n), s->sin[k] = sin(2 * M_PI * k / n);
        s->re[k] = rows + 2 * k * (width + PADDING), s->im[k] = s->re[k] + width + PADDING;
    }
}

static void load(Sheet *s, const double *array, int first, int step, int run, int jump) {
    for (int k = 0; k < s->n; k++) {
        const double *row = array + 2L * (first + k % run * step + k / run * jump) * s->width;
        memcpy(s->re[s->reversed[k]], row, s->width * sizeof *row);
        memcpy(s->im[s->reversed[k]], row + s->width, s->width * sizeof *row);
    }
}

static void store(const Sheet *s, double *array, int first, int step, int run, int jump) {
    for (int k = 0; k < s->n; k++) {
        double *row = array + 2L * (first + k % run * step + k / run * jump) * s->width;
        memcpy(row, s->re[k], s->width * sizeof *row);
        memcpy(row + s->width, s->im[k], s->width * sizeof *row);
    }
}

static void copy_eight_rows(const Sheet *s, double *const *from, int i, double *const *to) {
    for (int k = 0; k < s->n; k++) {
        double *restrict row = to[s->reversed[k]] + i;
        for (int j = 0; j < 8; j++) row[j] = from[i + j][k];
    }
}

static void load_transposed(Sheet *s, const Sheet *source) {
    for (int i = 0; i < s->width; i += 8) copy_eight_rows(s, source->re, i, s->re), copy_eight_rows(s, source->im, i, s->im);
}

static void scale(Sheet *s, double for_all, const double *for_row, const double *for_column) {
    for (int k = 0; k < s->n; k++) {
        double *restrict re = s->re[s->reversed[k]], *restrict im = s->im[s->reversed[k]], factor = for_all * for_row[k];
        for (int i = 0; i < s->width; i++) re[i] *= factor * for_column[i], im[i] *= factor * for_column[i];
    }
}

static void butterflies(double *restrict pr, double *restrict pi, double *restrict qr, double *restrict qi, int width, double wr, double wi) {
    for (int i = 0; i < width; i++) {
        double tr = wr * qr[i] - wi * qi[i], ti = wr * qi[i] + wi * qr[i];
        qr[i] = pr[i] - tr, qi[i] = pi[i] - ti;
        pr[i] += tr, pi[i] += ti;
    }
}

static void transform(Sheet *s, int sign) {
    for (int end = 2; end <= s->n; end += 2) {
        for (int half = 1; end % (2 * half) == 0; half *= 2) {
            for (int p = end - 2 * half, angle = 0; p < end - half; p++, angle += s->n / 2 / half) {
                butterflies(s->re[p], s->im[p], s->re[p + half], s->im[p + half], s->width, s->cos[angle], sign * s->sin[angle]);
            }
        }
    }
}

static void transpose(double *dest, const double *source) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    MPI_Alltoall(source, block, MPI_DOUBLE, dest, block, MPI_DOUBLE, MPI_COMM_WORLD);
    transposing += MPI_Wtime() - start;
}

static void randomize(void) {
    const uint64_t multiplier = 1220703125, mask = (1ull << 46) - 1;
    uint64_t random = 314159265, power = multiplier;
    long count = 2L * planes * ny * nx;
    for (long skip = me * count; skip > 0; skip >>= 1, power = power * power & mask) random = skip & 1 ? random * power & mask : random;
    for (double *row = space; row < space + count; row += 2 * nx) {
        for (int x = 0; x < nx; x++) {
            row[x] = (random = random * multiplier & mask) * 0x1p-46;
            row[nx + x] = (random = random * multiplier & mask) * 0x1p-46;
        }
    }
}

static void transform_forward(void) {
    for (int z = 0; z < planes; z++) {
        load(&along_y, space, z * ny, 1, ny, 0);
        transform(&along_y, 1);
        load_transposed(&along_x, &along_y);
        transform(&along_x, 1);
        store(&along_x, blocks, z * columns, 1, columns, planes * columns);
    }
    transpose(spectrum, blocks);
    for (int x = 0; x < columns; x++) {
        load(&along_z, spectrum, x, columns, nz, 0);
        transform(&along_z, 1);
        store(&along_z, spectrum, x, columns, nz, 0);
    }
}

static void damping(double *factors, int n, int t) {
    for (int i = 0; i < n; i++) {
        double frequency = i < n / 2 ? i : i - n;
        factors[i] = exp(-4 * M_PI * M_PI * 1e-6 * t * frequency * frequency);
    }
}

static void evolve_and_transform_back(int t) {
    double in_x[MAX_POINTS], in_y[MAX_POINTS], in_z[MAX_POINTS];
    damping(in_x, nx, t), damping(in_y, ny, t), damping(in_z, nz, t);
    for (int x = 0; x < columns; x++) {
        load(&along_z, spectrum, x, columns, nz, 0);
        scale(&along_z, in_x[me * columns + x], in_z, in_y);
        transform(&along_z, -1);
        store(&along_z, evolved, x, columns, nz, 0);
    }
    transpose(blocks, evolved);
    for (int z = 0; z < planes; z++) {
        load(&along_x, blocks, z * columns, 1, columns, planes * columns);
        transform(&along_x, -1);
        load_transposed(&along_y, &along_x);
        transform(&along_y, -1);
        store(&along_y, space, z * ny, 1, ny, 0);
    }
}

static void checksum(double *sum) {
    double points = (double)nx * ny * nz;
    for (int j = 1; j <= 1024; j++) {
        long z = 5 * j % nz - me * planes, at = (z * ny + 3 * j % ny) * nx * 2 + j % nx;
        if (z >= 0 && z < planes) sum[0] += space[at], sum[1] += space[at + nx];
    }
    MPI_Allreduce(MPI_IN_PLACE, sum, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    sum[0] /= points, sum[1] /= points;
}

int main(int argc, char **argv) {
    static const int problems[][4] = {{64, 64, 64, 6}, {128, 128, 32, 6}, {256, 256, 128, 6}, {512, 256, 256, 20}};
    static const char classes[] = "SWAB";
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *class = argc == 2 && argv[1][0] ? strchr(classes, argv[1][0]) : NULL;
    const int *problem = problems[class ? class - classes : 0];
    nx = problem[0], ny = problem[1], nz = problem[2];
    if (!class || nx % ranks || nz % ranks) fputs("usage: mpi_ft S|W|A|B, on ranks that divide the grid\n", stderr), MPI_Abort(MPI_COMM_WORLD, 2);
    planes = nz / ranks, columns = nx / ranks, block = planes * columns * ny * 2;
    long count = (long)ranks * block;
    space = doubles(count), blocks = doubles(count), spectrum = doubles(count), evolved = doubles(count);
    make_sheet(&along_x, nx, ny), make_sheet(&along_y, ny, nx), make_sheet(&along_z, nz, ny);

    double checksums[MAX_STEPS + 1][2] = {0}, start = MPI_Wtime();
    randomize();
    transform_forward();
    for (int t = 1; t <= problem[3]; t++) {
        evolve_and_transform_back(t);
        checksum(checksums[t]);
    }
    double seconds = MPI_Wtime() - start;
    for (int t = 1; me == 0 && t <= problem[3]; t++) printf("%d %.10f %.10f\n", t, checksums[t][0], checksums[t][1]);
    if (me == 0) printf("%.6f s in the transposes, and %.6f s in all\n", transposing, seconds);
    return MPI_Finalize();
}
