/* A small C with a long k, at memory speed. Threads take segments of k, and within them chunks that
 * stay in cache while every row of A meets every column of B. */
#include "cpu/product/methods.h"

#include <stdatomic.h>
#include <string.h>

enum {
    WIDEST = 16,
    SHORTEST_K = 2048,
    VECTOR_BYTES = 64,
    CHUNK_BYTES = 2048,
    FEWEST_CHUNKS = 128, /* in a segment, to pay for its thread */
    MOST_SEGMENTS = 128
};

/* Lane l of `straight` sums a[l] b[l], and of `crossed` a[l] b[l ^ 1]. With interleaved parts, that
 * holds all four products of a complex multiplication. */
typedef struct {
    double straight[VECTOR_BYTES / 4], crossed[VECTOR_BYTES / 4];
} lane_sums;

#define ADD_CHUNK(name, R, CROSSED)                                                            \
    FOR_EACH_PROCESSOR static void name(const void *from_a, const void *from_b,                \
                                        const char *upcoming, lane_sums *sums) {               \
        enum { LANES = VECTOR_BYTES / sizeof(R) };                                             \
        R straight[LANES] = {0}, crossed[LANES] = {0};                                         \
        const R *a = from_a, *b = from_b;                                                      \
        for (int done = 0; done < CHUNK_BYTES; done += VECTOR_BYTES, a += LANES, b += LANES) { \
            __builtin_prefetch(upcoming + done);                                               \
            _Pragma("omp simd") for (int l = 0; l < LANES; l++) straight[l] += a[l] * b[l];    \
            _Pragma("omp simd") for (int l = 0; l < CROSSED * LANES; l += 2) {                 \
                crossed[l] += a[l] * b[l + 1];                                                 \
                crossed[l + 1] += a[l + 1] * b[l];                                             \
            }                                                                                  \
        }                                                                                      \
        for (int l = 0; l < LANES; l++) sums->straight[l] += straight[l];                      \
        for (int l = 0; l < CROSSED * LANES; l++) sums->crossed[l] += crossed[l];              \
    }

ADD_CHUNK(add_f32, float, 0)
ADD_CHUNK(add_f64, double, 0)
ADD_CHUNK(add_c32, float, 1)
ADD_CHUNK(add_c64, double, 1)

typedef number small_matrix[WIDEST][WIDEST]; /* by columns */

typedef struct {
    const product_entry *entry;
    bool mirrored;
    int64_t segment_length, segments;
    atomic_llong next_segment;
    small_matrix *results; /* kept apart, so that the threads' timing cannot change the sum */
} shared_job;

typedef struct {
    _Alignas(VECTOR_BYTES) char bytes[CHUNK_BYTES];
} chunk;

/* A chunk of column j: in place if it is whole and contiguous, else copied and padded. */
static const char *chunk_of(const matrix *m, char *base, int64_t k, int64_t j, chunk *spare) {
    int64_t size = element_size(m->type), count = smaller(CHUNK_BYTES / size, m->rows - k);
    const char *first = entry_address(m, base, k, j);
    if (m->row_stride == 1 && count * size == CHUNK_BYTES) return first;
    memset(spare->bytes + count * size, 0, (size_t)(CHUNK_BYTES - count * size));
    for (int64_t e = 0; e < count; e++)
        for (int64_t word = 0; word < size; word += 4)
            memcpy(spare->bytes + e * size + word, first + e * m->row_stride * size + word, 4);
    return spare->bytes;
}

static number total_of(const product_op *op, const lane_sums *sums) {
    double sign_a = op->a.conjugated ? -1 : 1, sign_b = op->b.conjugated ? -1 : 1;
    double odd_sign = is_complex(op->compute) ? -sign_a * sign_b : 1;
    number total = {0, 0};
    for (size_t l = 0; l < COUNT_OF(sums->straight); l += 2) {
        total.re += sums->straight[l] + odd_sign * sums->straight[l + 1];
        total.im += sign_b * sums->crossed[l] + sign_a * sums->crossed[l + 1];
    }
    return total;
}

static void sum_segment(const shared_job *job, int64_t segment) {
    const product_entry *p = job->entry;
    element_type type = p->op->compute;
    void (*add_chunk)(const void *, const void *, const char *, lane_sums *) =
        type == F32   ? add_f32
        : type == F64 ? add_f64
        : type == C32 ? add_c32
                      : add_c64;
    const matrix a = transposed(p->op->a), b = p->op->b;
    int64_t m = a.cols, n = b.cols, lines = job->mirrored ? m : m + n;
    lane_sums sums[n][m];
    chunk spares[lines];
    memset(sums, 0, sizeof sums);
    int64_t first = segment * job->segment_length,
            end = smaller(first + job->segment_length, b.rows);
    for (int64_t k = first; k < end; k += CHUNK_BYTES / element_size(b.type)) {
        const char *line[2 * WIDEST] = {0};
        for (int64_t l = 0; l < lines; l++)
            line[l] = l < m ? chunk_of(&a, p->a, k, l, &spares[l])
                            : chunk_of(&b, p->b, k, l - m, &spares[l]);
        /* Each pair asks for the next chunk of one line, which spreads the memory's work evenly. */
        int64_t pair = 0;
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = job->mirrored ? j : 0; i < m; i++, pair++)
                add_chunk(line[i], line[job->mirrored ? j : m + j],
                          line[smaller(pair, lines - 1)] + CHUNK_BYTES, &sums[j][i]);
    }
    bool hermitian = a.conjugated != b.conjugated;
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < m; i++)
            job->results[segment][j][i] =
                job->mirrored && i < j ? conjugate_if(hermitian, total_of(p->op, &sums[i][j]))
                                       : total_of(p->op, &sums[j][i]);
}

static void *take_segments(void *shared) {
    shared_job *job = shared;
    for (int64_t segment; (segment = job->next_segment++) < job->segments;)
        sum_segment(job, segment);
    return NULL;
}

static int64_t segment_length(const product_op *op) {
    int64_t unit = CHUNK_BYTES / element_size(op->compute);
    return round_up(larger(divide_up(op->a.cols, MOST_SEGMENTS), FEWEST_CHUNKS * unit), unit);
}

static void multiply(const product_entry *p, void *scratch) {
    const product_op *op = p->op;
    shared_job job = {p, b_mirrors_a(op), segment_length(op), .results = scratch};
    job.segments = divide_up(op->a.cols, job.segment_length);
    os_run_together((int)smaller(job.segments, os_processor_count()), take_segments, &job);
    for (int64_t j = 0; j < op->c.cols; j++) {
        number *sums = job.results[0][j];
        for (int64_t segment = 1; segment < job.segments; segment++)
            for (int64_t i = 0; i < op->c.rows; i++)
                sums[i] = sum_of(sums[i], job.results[segment][j][i]);
        epilogue_run(p, 0, j, op->c.rows, sums);
    }
}

static bool suits(const product_op *op) {
    return op->compute != I32 && op->a.type == op->compute && op->b.type == op->compute &&
           is_dense(&op->a) && is_dense(&op->b) && op->a.cols >= SHORTEST_K &&
           larger(op->c.rows, op->c.cols) <= WIDEST;
}

static int64_t prepare(call *call, const product_op *op) {
    (void)call;
    return divide_up(op->a.cols, segment_length(op)) * (int64_t)sizeof(small_matrix);
}

const cpu_method skinny_method = {suits, prepare, multiply};
