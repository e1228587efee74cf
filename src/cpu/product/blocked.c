/* A real C of moderate size with a long, contiguous k, where arithmetic matters as much as memory.
 * Each 4 x 4 block of C sums a chunk of k in registers: all at once with AVX-512, half with AVX2.
 * Nothing is packed: a chunk of all the lines stays in the L2 cache. */
#include "cpu/product/methods.h"

#include <stdatomic.h>
#include <string.h>

enum {
    NARROWEST = 8,
    WIDEST = 256,
    WIDEST_UNMIRRORED = 64, /* past this, a packed gemm is quicker */
    SHORTEST_K = 16384,
    SIDE = 4,
    VECTOR_BYTES = 64,
    CHUNK_BYTES = 4096,
    FEWEST_CHUNKS = 16, /* in a segment, to pay for its thread */
    MOST_SEGMENTS = 128
};

typedef struct {
    const char *a[SIDE], *b[SIDE];
    const char *upcoming[2]; /* to fetch meanwhile */
    int64_t bytes;           /* of each line, in whole vectors */
    double *sums;
    int64_t leading;
} block_job;

#define EACH(i, count) _Pragma("GCC unroll 4") for (int i = 0; i < (count); i++)

/* WIDTH columns of the block at a time, in vectors of BYTES. */
#define ADD_BLOCK(name, R, features, BYTES, WIDTH)                                                \
    FOR_PROCESSORS_WITH(features) static void name(const block_job *job) {                        \
        typedef R whole __attribute__((vector_size(BYTES), aligned(1)));                          \
        typedef R part __attribute__((vector_size(16)));                                          \
        for (int first = 0; first < SIDE; first += (WIDTH)) {                                     \
            whole sums[WIDTH][SIDE] = {0};                                                        \
            for (int64_t at = 0; at < job->bytes; at += (BYTES)) {                                \
                EACH(l, (WIDTH) / 2) __builtin_prefetch(job->upcoming[first / 2 + l] + at, 0, 2); \
                whole a[SIDE], b[WIDTH];                                                          \
                EACH(i, SIDE) a[i] = *(const whole *)(job->a[i] + at);                            \
                EACH(j, WIDTH) b[j] = *(const whole *)(job->b[first + j] + at);                   \
                EACH(j, WIDTH) EACH(i, SIDE) sums[j][i] += a[i] * b[j];                           \
            }                                                                                     \
            EACH(j, WIDTH) EACH(i, SIDE) {                                                        \
                union {                                                                           \
                    whole all;                                                                    \
                    part parts[(BYTES) / 16];                                                     \
                } sum = {sums[j][i]};                                                             \
                part folded = {0};                                                                \
                R total = 0;                                                                      \
                EACH(l, (BYTES) / 16) folded += sum.parts[l];                                     \
                EACH(l, (int)(16 / sizeof(R))) total += folded[l];                                \
                job->sums[(first + j) * job->leading + i] += total;                               \
            }                                                                                     \
        }                                                                                         \
    }

ADD_BLOCK(add_f32_avx512, float, "avx512f", 64, 4)
ADD_BLOCK(add_f64_avx512, double, "avx512f", 64, 4)
ADD_BLOCK(add_f32_avx2, float, "avx2,fma", 32, 2)
ADD_BLOCK(add_f64_avx2, double, "avx2,fma", 32, 2)

typedef void block_adder(const block_job *job);

/* NULL where there is none. */
static block_adder *adder_for(element_type type) {
    if (type != F32 && type != F64) return NULL;
    if (PROCESSOR_HAS("avx512f")) return type == F32 ? add_f32_avx512 : add_f64_avx512;
    if (!PROCESSOR_HAS("avx2") || !PROCESSOR_HAS("fma")) return NULL;
    return type == F32 ? add_f32_avx2 : add_f64_avx2;
}

typedef struct {
    const product_entry *entry;
    bool mirrored;
    int64_t m, n; /* padded to whole blocks */
    int64_t depth, segment_length, segments;
    atomic_llong next_segment;
    double *results; /* one for each segment, so that the threads' timing cannot change the sum */
} shared_job;

/* Row `line` of A, or past those a column of B. Padding repeats the last. */
static const char *line_at(const shared_job *job, int64_t line, int64_t k) {
    const product_entry *p = job->entry;
    return line < job->m
               ? entry_address(&p->op->a, p->a, smaller(line, p->op->c.rows - 1), k)
               : entry_address(&p->op->b, p->b, k, smaller(line - job->m, p->op->c.cols - 1));
}

static void add_chunk(const shared_job *job, int64_t k, int64_t bytes, double *sums) {
    block_adder *add_block = adder_for(job->entry->op->compute);
    const char *line[2 * WIDEST] = {0};
    int64_t distinct = job->mirrored ? job->m : job->m + job->n, fetched = 0;
    for (int64_t l = 0; l < job->m + job->n; l++) line[l] = line_at(job, l, k);
    for (int64_t j = 0; j < job->n; j += SIDE)
        for (int64_t i = job->mirrored ? j : 0; i < job->m; i += SIDE) {
            block_job block = {.bytes = bytes, .sums = sums + j * job->m + i, .leading = job->m};
            EACH(l, SIDE) block.a[l] = line[i + l], block.b[l] = line[job->m + j + l];
            for (int l = 0; l < 2; l++, fetched++)
                block.upcoming[l] = fetched < distinct ? line[fetched] + CHUNK_BYTES : block.b[l];
            add_block(&block);
        }
}

static void *take_segments(void *shared) {
    shared_job *job = shared;
    int64_t size = element_size(job->entry->op->compute), area = job->m * job->n;
    for (int64_t segment; (segment = job->next_segment++) < job->segments;) {
        double *sums = memset(job->results + segment * area, 0, (size_t)area * sizeof *sums);
        int64_t first = segment * job->segment_length;
        int64_t end = smaller(first + job->segment_length, job->depth);
        for (int64_t k = first; k < end; k += CHUNK_BYTES / size)
            add_chunk(job, k, smaller(CHUNK_BYTES, (end - k) * size), sums);
    }
    return NULL;
}

/* The results take at most the least scratch that a call may have. */
static void divide(const product_op *op, shared_job *job) {
    int64_t size = element_size(op->compute), unit = CHUNK_BYTES / size;
    job->m = round_up(op->c.rows, SIDE);
    job->n = round_up(op->c.cols, SIDE);
    job->depth = round_down(op->a.cols, VECTOR_BYTES / size);
    int64_t most =
        smaller(MOST_SEGMENTS, LEAST_SCRATCH / (job->m * job->n * (int64_t)sizeof(double)));
    job->segment_length = round_up(larger(divide_up(job->depth, most), FEWEST_CHUNKS * unit), unit);
    job->segments = divide_up(job->depth, job->segment_length);
}

static double total_at(const shared_job *job, int64_t i, int64_t j) {
    const product_entry *p = job->entry;
    int64_t place = job->mirrored && i < j ? i * job->m + j : j * job->m + i;
    double total = 0;
    for (int64_t segment = 0; segment < job->segments; segment++)
        total += job->results[segment * job->m * job->n + place];
    for (int64_t k = job->depth; k < p->op->a.cols; k++)
        total += entry_of(&p->op->a, p->a, i, k).re * entry_of(&p->op->b, p->b, k, j).re;
    return total;
}

static void multiply(const product_entry *p, void *scratch) {
    shared_job job = {p, b_mirrors_a(p->op), .results = scratch};
    divide(p->op, &job);
    os_run_together((int)smaller(job.segments, os_processor_count()), take_segments, &job);
    for (int64_t j = 0; j < p->op->c.cols; j++)
        for (int64_t i = 0; i < p->op->c.rows; i++)
            epilogue_run(p, i, j, 1, &(number){total_at(&job, i, j), 0});
}

static bool suits(const product_op *op) {
    return adder_for(op->compute) && op->a.type == op->compute && op->b.type == op->compute &&
           is_dense(&op->a) && is_dense(&op->b) && op->a.col_stride == 1 && op->b.row_stride == 1 &&
           op->a.cols >= SHORTEST_K && smaller(op->c.rows, op->c.cols) >= NARROWEST &&
           larger(op->c.rows, op->c.cols) <= (b_mirrors_a(op) ? WIDEST : WIDEST_UNMIRRORED);
}

static int64_t prepare(call *call, const product_op *op) {
    (void)call;
    shared_job job;
    divide(op, &job);
    return job.segments * job.m * job.n * (int64_t)sizeof(double);
}

const cpu_method blocked_method = {suits, prepare, multiply};
