#include "operands.h"

#include <math.h>
#include <sys/mman.h>

enum { ARRAYS = 6, ATTACH_GLOBAL = 1 };

static array array_of(const operands *o, int index) {
    return (array[ARRAYS]){o->a, o->b, o->c, o->x, o->y, o->results}[index];
}

static float *entry(array m, int row, int col) { return m.at + row + (int64_t)col * m.ld; }

static array make_array(int rows, int cols, int ld) {
    array m = {NULL, rows, cols, ld ? ld : rows};
    size_t bytes = ((size_t)(cols - 1) * m.ld + rows) * sizeof *m.at;
    /* Managed memory may be larger than the device. */
    SUCCEEDS(ld ? cuMemAllocManaged((void **)&m.at, bytes, ATTACH_GLOBAL)
                : cuMemAlloc_v2((void **)&m.at, bytes));
    return m;
}

operands make_operands(int n, int ld) {
    operands o = {.n = n,
                  .a = make_array(n, BATCH * n, ld),
                  .b = make_array(n, BATCH * n, ld),
                  .c = make_array(n, BATCH * n, ld),
                  .x = make_array(4 * n * n, TALL_COLS, ld),
                  .y = make_array(4 * n * n, TALL_COLS, ld),
                  .results = make_array(n, BATCH, 0)};
    SUCCEEDS(cuMemAlloc_v2((void **)&o.tables, sizeof *o.tables + sizeof(int) * BATCH * n));
    for (int e = 0; e < BATCH; e++) {
        o.tables->a[e] = entry(o.a, 0, e * n);
        o.tables->b[e] = entry(o.b, 0, e * n);
        o.tables->c[e] = entry(o.c, 0, e * n);
        o.tables->tau[e] = entry(o.results, 0, e);
    }
    reset_operands(&o);
    return o;
}

/* Small integers, whose long sums are exact in any order. */
void reset_operands(const operands *o) {
    uint32_t random = 1;
    for (int index = 0; index < ARRAYS; index++) {
        array m = array_of(o, index);
        for (int col = 0; col < m.cols; col++)
            for (int row = 0; row < m.rows; row++) {
                random = random * 1664525 + 1013904223;
                *entry(m, row, col) = (float)(random >> 29) - 4;
            }
    }
    for (int col = 0; col < o->a.cols; col++) {
        *entry(o->a, col % o->n, col) = 8.f * (float)o->n;
        /* As LU factors, its lower part meets a unit diagonal. */
        for (int row = 0; row < o->n; row++) *entry(o->a, row, col) /= 256;
        o->tables->pivots[col] = o->n - col % o->n % 2;
    }
}

void free_operands(const operands *o) {
    for (int index = 0; index < ARRAYS; index++) SUCCEEDS(cuMemFree_v2(array_of(o, index).at));
    SUCCEEDS(cuMemFree_v2(o->tables));
}

snapshot make_snapshot(const operands *o) {
    snapshot s = {0};
    for (int index = 0; index < ARRAYS; index++)
        s.count += (size_t)array_of(o, index).rows * array_of(o, index).cols;
    s.values = mmap(NULL, s.count * sizeof(float), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(s.values, MAP_FAILED);
    take_snapshot(s, o);
    return s;
}

void take_snapshot(snapshot s, const operands *o) {
    for (int index = 0; index < ARRAYS; index++) {
        array m = array_of(o, index);
        for (int col = 0; col < m.cols; col++, s.values += m.rows)
            memcpy(s.values, entry(m, 0, col), m.rows * sizeof(float));
    }
}

void free_snapshot(snapshot s) { SUCCEEDS(munmap(s.values, s.count * sizeof(float))); }

void assert_matches(const operands *o, snapshot expected, float tolerance) {
    const float *wanted = expected.values;
    for (int index = 0; index < ARRAYS; index++) {
        array m = array_of(o, index);
        for (int col = 0; col < m.cols; col++, wanted += m.rows) {
            float largest = 0;
            for (int row = 0; row < m.rows; row++)
                if (fabsf(wanted[row]) > largest) largest = fabsf(wanted[row]);
            for (int row = 0; row < m.rows; row++)
                if (!(fabsf(*entry(m, row, col) - wanted[row]) <= tolerance * largest))
                    fail_msg("array %d has %.9g at (%d, %d), not %.9g", index, *entry(m, row, col),
                             row, col, wanted[row]);
        }
    }
}
