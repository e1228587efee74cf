/* Plans for kernels/solver/systems.cu. */
#include "solver/systems.h"
#include "cuda/plan/solver/solvers.h"

SYSTEM_KERNELS(DECLARE_KERNEL, sizeof(double))

/* Past these, one thread is too slow for a column. */
enum { HIGHEST_THREAD_ORDER = 40, MOST_ROWS = 256, MOST_RIGHT_SIDES = 64 };

static staged_batch staged(const matrix *m, int place, int pitch, int threads) {
    if (!m->address || is_empty(m)) return (staged_batch){0};
    bool by_rows = m->cols > 1 && (m->rows == 1 || llabs(m->col_stride) < llabs(m->row_stride));
    matrix runs = by_rows ? transposed(*m) : *m;
    int64_t elements = m->rows * m->cols, lanes = even_piece(elements, threads, 1);
    return (staged_batch){dense_matrix_of(&runs),
                          fast_divisor_of(runs.rows),
                          (int)elements,
                          fast_divisor_of(lanes),
                          (int)(threads / lanes),
                          place,
                          by_rows ? pitch : 1,
                          by_rows ? 1 : pitch,
                          is_dense(&runs) ? 0 : is_lower(&runs) ? -1 : 1};
}

static int lanes_for_column(const kernel *kernel) {
    return kernel == &warp_solve           ? WARP
           : kernel == &half_warp_solve    ? WARP / 2
           : kernel == &quarter_warp_solve ? WARP / 4
                                           : 1;
}

static int64_t systems_in_block(const gpu *gpu, const kernel *kernel, int64_t batch, int64_t bytes,
                                int64_t team) {
    enum { USUAL_BYTES = 28 * KIB, MOST_BYTES = 44 * KIB, FEWEST_BLOCKS = 4 };
    /* Lanes take one turn. Smaller blocks spread more evenly, while an SM has room for them. */
    if (lanes_for_column(kernel) > 1)
        return clamp(smaller(SYSTEM_THREADS / lanes_for_column(kernel) / team, MOST_BYTES / bytes),
                     1, divide_up(batch, (int64_t)FEWEST_BLOCKS * gpu->sms));
    /* A warp takes as long for a few columns as for 32. */
    bool has_idle_lanes = kernel == &small_solve && USUAL_BYTES / bytes * team <= WARP / 2;
    int64_t fitting = (has_idle_lanes ? MOST_BYTES : USUAL_BYTES) / bytes;
    return clamp(smaller(fitting, divide_up(batch, gpu->sms)), 1, SYSTEM_THREADS / team);
}

/* With a thread for each. Small blocks spread evenly, and load while others compute. */
static int64_t systems_for_warps(int64_t bytes) {
    enum { BLOCK_BYTES = 32 * KIB, MOST_WARPS = 2 };
    return WARP * clamp(BLOCK_BYTES / WARP / bytes, 1, MOST_WARPS);
}

/* Places a system's parts, and says how many a block takes. Returns the bytes of one. */
static int64_t lay_out(const gpu *gpu, const kernel *kernel, system_params *p, const matrix *a,
                       const matrix *b, const matrix *vector) {
    p->rows = (int)a->rows;
    p->order = (int)a->cols;
    p->cols = (int)(a->cols + b->cols);
    /* Odd distances keep neighbouring threads in different banks. */
    p->pitch = p->rows | (kernel != &tiny_qr);
    int staged_elements = p->cols * p->pitch + (vector->address ? p->order : 0);
    bool divides = p->lower == WHOLE_TRIANGLE || p->upper == WHOLE_TRIANGLE;
    p->divisors_place =
        kernel == &small_solve && divides && is_complex(a->type) ? staged_elements : 0;
    p->system_elements = (staged_elements + (p->divisors_place ? p->order : 0)) | 1;
    int64_t bytes = p->system_elements * element_size(a->type);
    p->systems =
        (int)(kernel == &tiny_qr ? systems_for_warps(bytes)
                                 : systems_in_block(gpu, kernel, p->batch, bytes, p->team.value));
    return bytes;
}

/* Completes `p`, whose `team` has only its value. */
static bool emit_systems(planner *planner, const kernel *kernel, system_params p, const matrix *a,
                         const matrix *b, const matrix *vector) {
    int64_t bytes = lay_out(planner->gpu, kernel, &p, a, b, vector);
    int threads = kernel == &tiny_qr ? p.systems : SYSTEM_THREADS;
    int64_t shared_bytes = address_bytes(p.systems) + p.systems * bytes;
    int64_t steps = a->cols * a->rows, elements = (int64_t)p.systems * p.system_elements;
    item_cost cost = solver_cost(a->type, (int64_t)SYSTEM_THREADS * 16 * (steps + 8 * a->rows),
                                 2 * elements * LINE_BYTES, steps / 4 + a->cols + 8);
    if (shared_bytes > planner->gpu->shared_per_block || !fits_one_item(planner, cost))
        return false;
    p.team = fast_divisor_of(p.team.value);
    p.a = staged(a, 0, p.pitch, threads);
    p.b = staged(b, p.order * p.pitch, p.pitch, threads);
    p.vector = staged(vector, p.cols * p.pitch, p.pitch, threads);
    emit(planner, &(step){.kernel = kernel,
                          .type = a->type,
                          .params = &p,
                          .items = divide_up(p.batch, p.systems),
                          .cost = cost,
                          .shared_bytes = (int)shared_bytes,
                          .threads = threads,
                          .needs_even_spread = true});
    return true;
}

/* Of a warp, for as many columns as it takes at once. */
static double solving_cycles(const gpu *gpu, int lanes, const system_params *p, element_type type) {
    enum {
        TO_FETCH_TERM = 1,
        TO_DIVIDE = 28,
        TO_PASS_ROW = 25,
        TERMS_IN_STEP = 3,
        TO_PREPARE_DIVISOR = 20,
        TERMS_IN_DIVISOR = 5,
        TO_EXCHANGE = 7
    };
    double n = p->order, term = issue_cycles(gpu, type);
    /* A lane alone takes the terms before its group of rows, and its divisor. */
    double of_lane = fmax(n - lanes, 0) / 2 * TERMS_IN_STEP * (term + TO_FETCH_TERM) +
                     TO_PREPARE_DIVISOR + TERMS_IN_DIVISOR * term;
    double row = lanes > 1 ? TO_PASS_ROW + TERMS_IN_STEP * term + of_lane / lanes
                           : n / 2 * (term + TO_FETCH_TERM) + TO_DIVIDE;
    /* In a part of a warp, one lane exchanges the rows. */
    int exchange = lanes > 1 && lanes < WARP ? 2 * TO_EXCHANGE : TO_EXCHANGE;
    return n * (p->lower && p->upper ? 2 * row + exchange : row);
}

static double substitution_cycles(const gpu *gpu, const kernel *kernel, system_params p,
                                  const matrix *a, const matrix *b, const matrix *pivots) {
    enum { WARPS = SYSTEM_THREADS / WARP, TO_START = 850, TO_MOVE_ENTRY = 8 };
    int lanes = lanes_for_column(kernel);
    if (b->rows > (lanes > 1 ? HIGHEST_SYSTEM_ORDER : HIGHEST_THREAD_ORDER) ||
        b->cols * lanes > 2L * SYSTEM_THREADS)
        return INFINITY;
    int64_t bytes = lay_out(gpu, kernel, &p, a, b, pivots), systems = p.systems;
    int64_t moved = systems * b->rows * (b->rows / (is_dense(a) ? 1 : 2) + 2 * b->cols);
    int64_t turns = divide_up(systems * b->cols * lanes, WARP);
    double moving = (double)(TO_START + divide_up(moved, SYSTEM_THREADS) * TO_MOVE_ENTRY);
    double solving = solving_cycles(gpu, lanes, &p, b->type);
    return launch_cycles(
        gpu, divide_up(p.batch, systems),
        resident_blocks(gpu, SYSTEM_BLOCKS(element_size(b->type)), systems * bytes),
        WARPS * moving + (double)turns * solving,
        moving + (double)divide_up(turns, WARPS) * solving);
}

static bool plan_substitution(planner *planner, system_params p, const matrix *a, const matrix *b,
                              const matrix *pivots, double most_cycles) {
    static const kernel *const kernels[] = {&small_solve, &quarter_warp_solve, &half_warp_solve,
                                            &warp_solve};
    if (b->cols > MOST_RIGHT_SIDES) return false;
    p.team.value = (uint32_t)b->cols;
    const kernel *best = NULL;
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        double cycles = substitution_cycles(planner->gpu, kernels[i], p, a, b, pivots);
        if (cycles >= most_cycles) continue;
        best = kernels[i];
        most_cycles = cycles;
    }
    return best && emit_systems(planner, best, p, a, b, pivots);
}

bool plan_small_solve(planner *planner, const solve_op *op, double most_cycles) {
    const matrix *a = &op->a;
    if (a->row_growth || a->col_growth || a->below + a->above < ALL_DIAGONALS) return false;
    system_params p = {.batch = op->batch, .alpha = op->alpha};
    *(is_lower(a) ? &p.lower : &p.upper) = a->unit_diagonal ? UNIT_TRIANGLE : WHOLE_TRIANGLE;
    return plan_substitution(planner, p, a, &op->b, &(matrix){0}, most_cycles);
}

/* Each SM needs a warp of systems, and the shared memory for a few. */
static bool suits_lone_threads(const gpu *gpu, const matrix *a, int64_t cols, int64_t batch) {
    enum { MOST_COLS = 3 * TINY_ROWS, MOST_BYTES = 1536 };
    return a->rows <= TINY_ROWS && a->cols <= a->rows && cols <= MOST_COLS &&
           a->rows * cols * element_size(a->type) <= MOST_BYTES &&
           batch >= (int64_t)WARP * gpu->sms;
}

static bool plan_reflections(planner *planner, system_params p, const matrix *a, const matrix *b,
                             const matrix *tau) {
    /* With few systems, a whole block for each is quicker through long columns. */
    enum { FEW_ROWS = 64, ORDER_TO_SHARE = 48 };
    int64_t cols = a->cols + b->cols;
    if (a->rows > (p.batch < 2L * planner->gpu->sms ? FEW_ROWS : MOST_ROWS) ||
        a->cols > (p.batch < planner->gpu->sms ? ORDER_TO_SHARE : SYSTEM_THREADS) ||
        cols > SYSTEM_THREADS)
        return false;
    p.team.value = 1;
    if (suits_lone_threads(planner->gpu, a, cols, p.batch) &&
        emit_systems(planner, &tiny_qr, p, a, b, tau))
        return true;
    p.team.value = (uint32_t)cols;
    return emit_systems(planner, &small_qr, p, a, b, tau);
}

bool plan_small_qr(planner *planner, const factor_op *op) {
    return op->first == 0 && op->count == op->a.cols &&
           plan_reflections(planner, (system_params){.batch = op->batch}, &op->a, &op->rhs,
                            &op->tau);
}

bool plan_system(planner *planner, const system_op *op) {
    system_params p = {.batch = op->batch, .alpha = constant(1), .info = op->info};
    if (op->kind == FACTOR_QR) {
        p.upper = WHOLE_TRIANGLE;
        return plan_reflections(planner, p, &op->a, &op->b, &(matrix){0});
    }
    p.lower = op->is_transposed ? WHOLE_TRIANGLE : UNIT_TRIANGLE;
    p.upper = op->is_transposed ? UNIT_TRIANGLE : WHOLE_TRIANGLE;
    p.undoes_pivots = op->is_transposed;
    /* The other way has two leaves, and a launch that exchanges rows. */
    const double leaves = 2.4, to_launch = 7000;
    double by_leaves = leaves * leaf_cycles(planner->gpu, &op->b, op->batch) + to_launch;
    return plan_substitution(planner, p, &op->a, &op->b, &op->pivots, by_leaves);
}
