#include "lt.h"

#include <stdlib.h>

static int64_t place_of(const stored *s, int64_t entry, int64_t i, int64_t j) {
    i %= s->rows;
    j %= s->cols;
    return entry % s->batch * s->stride + (s->by_rows ? i * s->leading + j : j * s->leading + i);
}

static size_t bytes_of(const stored *s) { return (size_t)(s->elements * facts_of(s->type)->size); }

static value draw_value(generator *g, cudaDataType type) {
    double range = facts_of(type)->roundoff == 0 ? 8 : 2;
    return __builtin_complex(range * (draw_fraction(g) - 0.5), range * (draw_fraction(g) - 0.5));
}

static void describe(stored *s) {
    SUCCEEDS(cublasLtMatrixLayoutInit(&s->layout, s->type, s->rows, s->cols, s->leading));
    SET_LAYOUT(&s->layout, CUBLASLT_MATRIX_LAYOUT_ORDER, int32_t, s->by_rows);
    SET_LAYOUT(&s->layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int32_t, (int32_t)s->batch);
    SET_LAYOUT(&s->layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, s->stride);
    SET_LAYOUT(&s->layout, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, int32_t, s->indirect);
    s->argument = s->on_device;
    if (!s->indirect) return;
    char *addresses[8];
    assert_true(s->batch <= (int64_t)COUNT_OF(addresses));
    for (int64_t entry = 0; entry < s->batch; entry++)
        addresses[entry] = s->on_device + entry * s->stride * facts_of(s->type)->size;
    s->argument = device_copy((void *)addresses, (size_t)s->batch * sizeof *addresses);
}

stored draw_stored(generator *g, cudaDataType type, int64_t rows, int64_t cols, int64_t batch,
                   bool any_layout) {
    stored s = {.type = type,
                .rows = rows,
                .cols = cols,
                .batch = batch,
                .by_rows = any_layout && one_in(g, 3)};
    s.indirect = any_layout && batch > 1 && one_in(g, 3);
    s.leading = larger(s.by_rows ? cols : rows, 1) + draw_between(g, 0, 3);
    s.stride = s.leading * (s.by_rows ? rows : cols) + draw_between(g, 1, 4);
    /* Hopper's copy engine takes these as they are, and the others after repacking. */
    if (one_in(g, 2)) {
        s.leading = round_up(s.leading, 16);
        s.stride = s.leading * ((s.by_rows ? rows : cols) + 1);
    }
    s.elements = s.stride * batch;
    s.before = memset(malloc(bytes_of(&s)), 0xFF, bytes_of(&s));
    s.after = malloc(bytes_of(&s));
    for (int64_t e = 0; e < batch * rows * cols; e++)
        encode(type, draw_value(g, type),
               s.before + place_of(&s, e / (rows * cols), e, e / rows) * facts_of(type)->size);
    s.on_device = device_copy(s.before, bytes_of(&s));
    describe(&s);
    return s;
}

void spoil(stored *s) {
    send_bytes(s->on_device, memset(s->before, 0xFF, bytes_of(s)), bytes_of(s));
}

bool fetch_stored(stored *s) {
    fetch_bytes(s->after, s->on_device, bytes_of(s));
    int64_t size = facts_of(s->type)->size, run = s->by_rows ? s->cols : s->rows;
    for (int64_t byte = 0; byte < (int64_t)bytes_of(s); byte++) {
        int64_t place = byte / size % s->stride;
        bool is_padding =
            place % s->leading >= run || place / s->leading >= s->rows * s->cols / larger(run, 1);
        if (is_padding && s->after[byte] != s->before[byte]) return false;
    }
    return true;
}

void free_stored(stored *s) {
    free(s->before);
    free(s->after);
}

value entry_in(const stored *s, const char *bytes, int64_t entry, int64_t i, int64_t j) {
    return decode(s->type, bytes + place_of(s, entry, i, j) * facts_of(s->type)->size);
}

value entry_under(const stored *s, cublasOperation_t op, int64_t entry, int64_t i, int64_t j) {
    value x = op ? entry_in(s, s->before, entry, j, i) : entry_in(s, s->before, entry, i, j);
    return op == CUBLAS_OP_C ? conj(x) : x;
}

/* Rounding never changes the order of two numbers. */
bool could_be(cudaDataType type, value got, wide right, long double error) {
    value low = rounded(type, (value)(right - error * (1 + I))),
          high = rounded(type, (value)(right + error * (1 + I)));
    return creal(got) >= creal(low) && creal(got) <= creal(high) && cimag(got) >= cimag(low) &&
           cimag(got) <= cimag(high);
}
