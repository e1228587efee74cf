#include "coded.h"

#include <stdlib.h>

static const double fp4_sizes[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};

static bool is_fp4(const coded *x) { return x->type == CUDA_R_4F_E2M1; }
static int64_t stored_rows(const coded *x) { return x->op ? x->cols : x->rows; }
static int64_t stored_cols(const coded *x) { return x->op ? x->rows : x->cols; }

static int64_t index_of(const coded *x, int64_t entry, int64_t i, int64_t j) {
    int64_t r = x->op ? j : i, c = x->op ? i : j, d = c % 32, t = r % 32;
    int64_t first = entry % x->batch * x->stride, tile = first + c / 32 * x->leading;
    switch (x->order) {
    case CUBLASLT_ORDER_COL: return first + c * x->leading + r;
    case CUBLASLT_ORDER_ROW: return first + r * x->leading + c;
    case CUBLASLT_ORDER_COL32: return tile + 32 * r + d;
    case CUBLASLT_ORDER_COL4_4R2_8C:
        return tile + 256 * (r / 8) + 128 * (r % 2) + 32 * (d / 8) + 16 * (d % 8 / 4) +
               4 * (r % 8 / 2) + d % 4;
    default: return tile + 1024 * (r / 32) + 32 * ((t % 8 / 2 * 4 + t / 8) * 2 + t % 2) + d;
    }
}

static int fp4_code(double v) {
    int best = 0;
    for (int code = 1; code < 8; code++) {
        double gain =
            fabs(fp4_sizes[best] - fmin(fabs(v), 6)) - fabs(fp4_sizes[code] - fmin(fabs(v), 6));
        if (gain > 0 || (gain == 0 && code % 2 == 0)) best = code;
    }
    return best + (v < 0 ? 8 : 0);
}

static double fp4_value(int code) { return code & 8 ? -fp4_sizes[code & 7] : fp4_sizes[code & 7]; }

value nearest_in(cudaDataType type, value v) {
    return type == CUDA_R_4F_E2M1 ? fp4_value(fp4_code(creal(v))) : rounded(type, v);
}

static void set_entry(coded *x, int64_t index, value v) {
    if (is_fp4(x)) {
        uint8_t *byte = &x->data.bytes[index / 2];
        int code = fp4_code(creal(v));
        *byte = (uint8_t)(index % 2 ? (*byte & 15) | code << 4 : (*byte & 0xF0) | code);
        return;
    }
    cudaDataType type = x->is_planar ? facts_of(x->type)->real : x->type;
    char *address = (char *)x->data.bytes + index * facts_of(type)->size;
    encode(type, v, address);
    if (x->is_planar) encode(type, cimag(v), address + x->plane_offset);
}

value coded_entry(const coded *x, int64_t entry, int64_t i, int64_t j) {
    int64_t index = index_of(x, entry, i, j);
    if (is_fp4(x)) return fp4_value(x->data.bytes[index / 2] >> index % 2 * 4 & 15);
    cudaDataType type = x->is_planar ? facts_of(x->type)->real : x->type;
    const char *address = (const char *)x->data.bytes + index * facts_of(type)->size;
    value v = decode(type, address);
    if (x->is_planar) v += I * decode(type, address + x->plane_offset);
    return x->op == CUBLAS_OP_C ? conj(v) : v;
}

int64_t block_length(int mode) {
    return mode == NVFP4_SCALES || mode == UE5M3_SCALES    ? 16
           : mode == MX_SCALES || mode == PACKED_32_SCALES ? 32
                                                           : 128;
}

static bool has_float_scales(const coded *x) {
    return x->scale_mode >= SCALES_BY_RUNS && x->scale_mode <= SCALE_FOR_EACH_ENTRY;
}

/* Also gives how many one matrix has. */
static int64_t scale_place(const coded *x, int64_t i, int64_t j, int64_t *count) {
    int64_t lines = x->is_a ? x->rows : x->cols, o = x->is_a ? i : j;
    int64_t length = block_length(x->scale_mode), q = (x->is_a ? j : i) / length;
    int64_t blocks = divide_up(x->is_a ? x->cols : x->rows, length), words = divide_up(blocks, 4);
    switch (x->scale_mode) {
    case SCALE_FOR_EACH_ENTRY: *count = 1; return 0;
    case SCALES_BY_RUNS: *count = blocks * lines; return q * lines + o;
    case SCALES_BY_SQUARES:
        *count = divide_up(lines, 128) * 4 * words;
        return o / 128 * 4 * words + q;
    case PACKED_128_SCALES:
    case PACKED_32_SCALES:
        *count = 4 * words * round_up(lines, 4);
        return 4 * (q / 4 * round_up(lines, 4) + o) + q % 4;
    default:
        *count = 512 * words * divide_up(lines, 128);
        return 512 * (o / 128 * words + q / 4) + 16 * (o % 32) + 4 * (o % 128 / 32) + q % 4;
    }
}

static double byte_scale(int mode, int code) {
    if (mode == NVFP4_SCALES) return fabs(creal(decode(CUDA_R_8F_E4M3, &(char){(char)code})));
    if (mode != UE5M3_SCALES) return ldexp(1, code - 127);
    return code < 8 ? ldexp(code, -17) : ldexp(8 + code % 8, code / 8 - 18);
}

double coded_scale(const coded *x, int64_t entry, int64_t i, int64_t j) {
    if (!x->scale_mode) return 1;
    int64_t count, place = scale_place(x, i, j, &count);
    place += entry % x->batch * count;
    return has_float_scales(x)
               ? creal(decode(CUDA_R_32F, (const char *)x->scales.bytes + 4 * place))
               : byte_scale(x->scale_mode, x->scales.bytes[place]);
}

double output_scale(const coded *x, double most) {
    double wanted = (float)(most / (is_fp4(x) ? 6 : x->type == CUDA_R_8F_E4M3 ? 448 : 57344));
    int code = 0, last = x->scale_mode == NVFP4_SCALES ? 126 : 254;
    while (code < last && byte_scale(x->scale_mode, code) < wanted) code++;
    double above = byte_scale(x->scale_mode, code);
    if (x->scale_mode == MX_SCALES || code == 0) return above;
    double below = byte_scale(x->scale_mode, code - 1), gain = (above - wanted) - (wanted - below);
    return gain > 0 || (gain == 0 && code % 2) ? below : above;
}

value coded_sum(const coded *a, const coded *b, int64_t entry, int64_t i, int64_t j) {
    wide sum = 0;
    for (int64_t k = 0; k < a->cols; k++)
        sum += times(coded_entry(a, entry, i, k), coded_entry(b, entry, k, j)) *
               (coded_scale(a, entry, i, k) * coded_scale(b, entry, k, j));
    return (value)sum;
}

static blob blank(int64_t size) {
    return (blob){memset(malloc((size_t)size + 1), 0xFF, (size_t)size + 1), (size_t)size, NULL};
}

/* Each is from a half to two, with one bit of fraction at most. */
static void draw_scales(generator *g, coded *x) {
    int64_t count;
    scale_place(x, 0, 0, &count);
    count *= x->batch;
    x->scales = blank(count * (has_float_scales(x) ? 4 : 1));
    for (int64_t e = 0; e < count; e++) {
        int exponent = (int)draw_between(g, -1, 1),
            fraction = exponent == 0 && one_in(g, 2) ? 4 : 0;
        if (has_float_scales(x))
            encode(CUDA_R_32F, ldexp(1 + fraction / 8.0, exponent),
                   (char *)x->scales.bytes + 4 * e);
        else if (x->scale_mode == NVFP4_SCALES)
            x->scales.bytes[e] = (uint8_t)(8 * (7 + exponent) + fraction + 128 * one_in(g, 4));
        else
            x->scales.bytes[e] =
                (uint8_t)(x->scale_mode == UE5M3_SCALES ? 8 * (15 + exponent) + fraction
                                                        : 127 + exponent);
    }
}

void draw_coded(generator *g, coded *x) {
    static const int tile_rows[] = {1, 1, 1, 8, 32};
    bool by_rows = x->order == CUBLASLT_ORDER_ROW, is_tiled = x->order > CUBLASLT_ORDER_ROW;
    int64_t run = by_rows ? stored_cols(x) : stored_rows(x),
            runs = stored_rows(x) + stored_cols(x) - run;
    if (is_tiled) {
        run = 32 * round_up(run, tile_rows[x->order]);
        runs = divide_up(runs, 32);
    }
    x->leading = round_up(run + draw_between(g, !run, 3), x->is_aligned ? 32 : 1);
    x->stride = x->leading * (runs + 1);
    int64_t entries = x->stride * x->batch;
    int64_t size = is_fp4(x) ? divide_up(entries, 2) : entries * facts_of(x->type)->size;
    x->plane_offset = x->is_planar ? size / 2 : 0;
    x->data = blank(size);
    for (int64_t e = 0; e < x->batch * x->rows * x->cols; e++) {
        value v = is_fp4(x) ? fp4_value((int)draw_between(g, 0, 15))
                            : __builtin_complex((double)draw_between(g, -2, 2),
                                                (double)draw_between(g, -2, 2));
        set_entry(x, index_of(x, e / x->rows / x->cols, e % x->rows, e / x->rows % x->cols), v);
    }
    x->scales = (blob){0};
    if (x->scale_mode) draw_scales(g, x);
}

void free_coded(coded *x) {
    free(x->data.bytes);
    free(x->scales.bytes);
}

cublasLtMatrixLayoutOpaque_t layout_of(const coded *x) {
    cublasLtMatrixLayoutOpaque_t layout;
    SUCCEEDS(
        cublasLtMatrixLayoutInit(&layout, x->type, stored_rows(x), stored_cols(x), x->leading));
    SET_LAYOUT(&layout, CUBLASLT_MATRIX_LAYOUT_ORDER, int32_t, x->order);
    SET_LAYOUT(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int32_t, (int32_t)x->batch);
    SET_LAYOUT(&layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, x->stride);
    SET_LAYOUT(&layout, CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET, int64_t, x->plane_offset);
    return layout;
}

void send_coded(coded *all, int count) {
    for (int are_scales = 0; are_scales <= !!all->scale_mode; are_scales++) {
        size_t total = 0;
        for (coded *x = all; x < all + count; x++) total += (are_scales ? x->scales : x->data).size;
        char *next = device_bytes(total);
        for (coded *x = all; x < all + count; x++) {
            blob *b = are_scales ? &x->scales : &x->data;
            send_bytes(b->on_device = next, b->bytes, b->size);
            next += b->size;
        }
    }
}

static blob fetched_blob(blob b) {
    b.bytes = malloc(b.size + 1);
    if (b.size) fetch_bytes(b.bytes, b.on_device, b.size);
    return b;
}

coded fetched(const coded *before) {
    coded after = *before, cleared[] = {*before, *before};
    after.data = fetched_blob(before->data);
    after.scales = fetched_blob(before->scales);
    for (int n = 0; n < 2; n++) {
        coded *x = &cleared[n];
        x->data = blank((int64_t)before->data.size);
        memcpy(x->data.bytes, (n ? &after : before)->data.bytes, x->data.size);
        for (int64_t e = 0; e < x->batch * x->rows * x->cols; e++)
            set_entry(x, index_of(x, e / x->rows / x->cols, e % x->rows, e / x->rows % x->cols), 0);
    }
    bool is_intact = memcmp(cleared[0].data.bytes, cleared[1].data.bytes, before->data.size) == 0;
    free(cleared[0].data.bytes);
    free(cleared[1].data.bytes);
    assert_true(is_intact);
    return after;
}
