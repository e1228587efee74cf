/* The shape picks the kernel, whatever the routine's name. */
#include "cuda/plan/gemm/methods.h"
#include "cuda/plan/operations.h"

/* The weights make estimates comparable. They were fitted to Hopper's times for over 1,000 random
 * shapes, to give the least geometric mean. */
static const struct {
    const product_method *method;
    double weight;
} methods[] = {{&tiled_method, 1.5},   {&direct_method, 1.2},    {&narrow_method, 1.1},
               {&inner_method, 1.3},   {&tall_method, 1.3},      {&mma_method, 1.1},
               {&bf16x6_method, 0.92}, {&wgmma_method, 1.1},     {&small_n_method, 1.3},
               {&compact_method, 1.3}, {&irregular_method, 1},   {&batched_method, 1},
               {&small_nk_method, 1},  {&small_mn_method, 0.85}, {&small_k_method, 0.9}};

static double method_seconds(const planner *planner, const product_op *op, int i) {
    return methods[i].weight * methods[i].method->seconds(planner, op);
}

/* Without a fused epilogue, a second kernel goes over C. */
static double fused_seconds(const planner *planner, const product_op *op, int i) {
    double epilogue = LAUNCH_S + memory_seconds(planner->gpu, 3 * bytes_in(&op->c, op->batch));
    return method_seconds(planner, op, i) + (methods[i].method->plan_fused ? 0 : epilogue);
}

static const product_method *best_method(const planner *planner, const product_op *op,
                                         option_seconds *seconds) {
    return methods[quickest(planner, op, seconds, COUNT_OF(methods))].method;
}

static bool is_vector_product(const product_op *op) {
    int64_t k = op->a.cols;
    bool is_update = k <= 2 && (!is_gram(op) || known_to_be(op->alpha, 1));
    return k > 0 && (is_update || op->c.rows == 1 || op->c.cols == 1);
}

/* The vector kernels are slower to start than these, and need a wider C to update. They are made
 * for adding to C, which small_k is not. */
static bool beats_vector_kernels(const product_method *method, const product_op *op) {
    enum { SMALL_BYTES = 6 * MIB, NARROW_UPDATE = 32 };
    int64_t width = smaller(op->c.rows, op->c.cols);
    if (method == &small_nk_method && width > 1) return true;
    if (method == &small_k_method && !known_to_be(op->beta, 1)) return true;
    bool starts_quickly = method == &irregular_method || method == &direct_method ||
                          method == &small_nk_method || method == &small_k_method;
    return starts_quickly && has_float_runs(op) &&
           ((width > 1 && width < NARROW_UPDATE) || operand_bytes(op) < SMALL_BYTES);
}

/* The host's time bounds these, so they are spared the weighing. */
static bool is_tiny(const product_op *op) {
    enum { LONGEST_SIDE = 12 };
    return op->batch == 1 && larger(larger(op->c.rows, op->c.cols), op->a.cols) <= LONGEST_SIDE;
}

bool plan_product(planner *planner, const product_op *op) {
    const product_method *best =
        is_tiny(op) ? &direct_method : best_method(planner, op, method_seconds);
    if (!is_vector_product(op) || beats_vector_kernels(best, op) ||
        !plan_vector_product(planner, op))
        best->plan(planner, op);
    return true;
}

static bool keeps_symmetry(const planner *planner, const product_method *method,
                           const product_op *op) {
    if (!is_complex(op->compute)) return method != &bf16x6_method;
    return (method == &narrow_method || method == &inner_method) && !is_vector_product(op) &&
           half_to_sum(planner, op) != GENERAL;
}

static double mirrored_seconds(const planner *planner, const product_op *op, int way) {
    product_op half = *op;
    half.c = triangle(op->c, LOWER);
    const product_op *summed = way == GRAM_LOWER_HALF ? &half : op;
    int best = quickest(planner, summed, method_seconds, COUNT_OF(methods));
    double seconds = method_seconds(planner, summed, best);
    if (way == GRAM_AS_IT_IS)
        return keeps_symmetry(planner, methods[best].method, op) ? seconds : INFINITY;
    return seconds + LAUNCH_S + memory_seconds(planner->gpu, 3 * bytes_in(&op->c, op->batch));
}

gram_method choose_gram_method(const planner *planner, const product_op *op) {
    if (is_tiny(op)) return is_complex(op->compute) ? GRAM_WHOLE : GRAM_AS_IT_IS;
    return quickest(planner, op, mirrored_seconds, GRAM_LOWER_HALF + 1);
}

bool plan_fused_product(planner *planner, const fused_op *op) {
    /* No other kernel reads FP8. */
    if (is_float8(op->a_format))
        return planner->hopper && op->product.precision != NATIVE_PRECISION &&
               wgmma_method.plan_fused(planner, op);
    const product_method *best = best_method(planner, &op->product, fused_seconds);
    return best->plan_fused &&
           (!is_gram(&op->product) || keeps_symmetry(planner, best, &op->product)) &&
           best->plan_fused(planner, op);
}
