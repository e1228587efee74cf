#include "cpu/runs.h"

#include "core/bfloat16.h"
#include "core/os/os.h"

/* Whether the run is simply elements of an arithmetic type, a stride apart. */
static bool is_even(const matrix *m, int64_t i, int64_t j, int64_t count) {
    row_span stored = stored_rows(m, j);
    int64_t diagonal = m->first_col + j - m->first_row;
    bool special =
        (m->unit_diagonal || m->structure == HERMITIAN) && diagonal >= i && diagonal < i + count;
    return m->type <= C64 && !m->row_growth && !special && i >= stored.first &&
           i + count <= stored.end;
}

#define READ(R, imaginary)                                                                      \
    for (const R *at = (const R *)first; count > 0; count--, at += step, to++) *to = (number) { \
            at[0], imaginary                                                                    \
        }
#define WRITE(R, parts)                                              \
    for (R *at = (R *)first; count > 0; count--, at += step, from++) \
        for (int part = 0; part < (parts); part++) at[part] = (R)(part ? from->im : from->re)

void read_run(const matrix *m, const char *base, int64_t i, int64_t j, int64_t count, number *to) {
    if (!is_even(m, i, j, count)) {
        for (int64_t e = 0; e < count; e++) to[e] = entry_of(m, base, i + e, j);
        return;
    }
    const void *first = entry_address(m, (char *)base, i, j);
    int64_t step = m->row_stride * (is_complex(m->type) ? 2 : 1);
    double sign = m->conjugated ? -1 : 1;
    switch (m->type) {
    case F32: READ(float, 0); break;
    case F64: READ(double, 0); break;
    case C32: READ(float, sign *at[1]); break;
    default: READ(double, sign *at[1]); break;
    }
}

void write_run(const matrix *m, char *base, int64_t i, int64_t j, int64_t count,
               const number *from) {
    if (!is_even(m, i, j, count)) {
        for (int64_t e = 0; e < count; e++)
            write_element(m->type, entry_address(m, base, i + e, j), from[e]);
        return;
    }
    void *first = entry_address(m, base, i, j);
    int64_t step = m->row_stride * (is_complex(m->type) ? 2 : 1);
    switch (m->type) {
    case F32: WRITE(float, 1); break;
    case F64: WRITE(double, 1); break;
    case C32: WRITE(float, 2); break;
    default: WRITE(double, 2); break;
    }
}

/* With no branch, so that loops of it are vectorised; converting a _Float16 is a call. */
static inline float half_to_float(uint16_t half) {
    int32_t magnitude = half & 0x7FFF;
    float if_subnormal = (float)magnitude * 0x1p-24f, value;
    uint32_t small_bits, is_small = -(uint32_t)(magnitude < 0x400);
    memcpy(&small_bits, &if_subnormal, sizeof small_bits);
    uint32_t rebias = magnitude < 0x7C00 ? 127 - 15 : 255 - 31;
    uint32_t bits = ((uint32_t)magnitude << 13) + (rebias << 23);
    bits = (small_bits & is_small) | (bits & ~is_small) | (uint32_t)(half & 0x8000) << 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

FOR_EACH_PROCESSOR static void widen(element_type type, const uint16_t *from, int64_t count,
                                     float *to) {
    if (type == F16) {
#pragma omp simd
        for (int64_t e = 0; e < count; e++) to[e] = half_to_float(from[e]);
        return;
    }
#pragma omp simd
    for (int64_t e = 0; e < count; e++) to[e] = bf16_to_float(from[e]);
}

void copy_column(const matrix *m, const char *base, int64_t j, const matrix *to) {
    if ((m->type == F16 || m->type == BF16) && to->type == F32 && is_dense(m) &&
        m->row_stride == 1) {
        widen(m->type, (const uint16_t *)entry_address(m, (char *)base, 0, j), m->rows,
              (float *)entry_address(to, to->address, 0, j));
        return;
    }
    for (int64_t i = 0; i < m->rows; i += RUN) {
        int64_t count = smaller(RUN, m->rows - i);
        number run[RUN];
        read_run(m, base, i, j, count, run);
        write_run(to, to->address, i, j, count, run);
    }
}
