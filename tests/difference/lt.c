/* cuBLASLt's products, transforms and attributes. Each starts as a good call, and a few of its
 * parts are then moved to an edge. */
#include "borderline.h"
#include "core/integer.h"

#include <stdio.h>

typedef struct {
    cudaDataType type;
    cublasLtMatrixLayout_t layout;
    void *address;
} operand;

typedef struct {
    int64_t batch;
    bool by_rows, by_pointers;
    int odds; /* against each of a layout's parts being moved */
} layout_style;

#define SET(function, descriptor, attribute, type, x)                                   \
    do {                                                                                \
        type set = (type)(x);                                                           \
        int status = THEIRS(function)(descriptor, attribute, (void *)&set, sizeof set); \
        if (status) report(t, #function, status);                                       \
    } while (0)
#define SET_LAYOUT(name, type, x) \
    SET(cublasLtMatrixLayoutSetAttribute, made.layout, CUBLASLT_MATRIX_LAYOUT_##name, type, x)
#define SET_MATMUL(name, type, x)                                                                 \
    do {                                                                                          \
        type chosen = (type)(x);                                                                  \
        text_add(                                                                                 \
            &t->words, " " #name "=%lld",                                                         \
            _Generic(chosen, void *: (long long)!!chosen, default: (long long)(intptr_t)chosen)); \
        SET(cublasLtMatmulDescSetAttribute, desc, CUBLASLT_MATMUL_DESC_##name, type, chosen);     \
    } while (0)

static operand draw_operand(trial *t, char name, cudaDataType type, int64_t rows, int64_t cols,
                            layout_style style) {
    bool by_rows = style.by_rows != one_in(&t->random, 3L * style.odds);
    rows = MOSTLY(t, 8L * style.odds, rows, 0, 1, LONGEST_SIDE);
    cols = MOSTLY(t, 8L * style.odds, cols, 0, 1, LONGEST_SIDE);
    int64_t leading = MOSTLY(t, style.odds, LONGEST_SIDE, 0, 0, 1, 1, rows, cols, -1);
    int32_t batch = (int32_t)MOSTLY(t, 3L * style.odds, style.batch, 0, 1, 1, 2);
    int64_t stride = MOSTLY(t, style.odds, MATRIX_ELEMENTS, 0, 0, -MATRIX_ELEMENTS);
    text_add(&t->words, " %c=%d:%lldx%lld,ld%lld%s,batch%d*%lld%s", name, type, (long long)rows,
             (long long)cols, (long long)leading, by_rows ? ",rows" : "", batch, (long long)stride,
             style.by_pointers ? ",pointers" : "");
    operand made = {type, NULL, style.by_pointers ? pointer_array(type) : fresh_array(type)};
    int status = THEIRS(cublasLtMatrixLayoutCreate)(&made.layout, type, (uint64_t)rows,
                                                    (uint64_t)cols, leading);
    if (status) report(t, "cublasLtMatrixLayoutCreate", status);
    SET_LAYOUT(ORDER, int32_t, by_rows);
    SET_LAYOUT(BATCH_COUNT, int32_t, batch);
    SET_LAYOUT(STRIDED_BATCH_OFFSET, int64_t, stride);
    SET_LAYOUT(BATCH_MODE, int32_t, style.by_pointers);
    return made;
}

static int64_t draw_side(trial *t) { return MOSTLY(t, 3, LONGEST_SIDE, 0, 1, 1, 1, 3, 4, 8); }

static layout_style draw_style(trial *t) {
    layout_style style = {.batch = DRAW(t, 1, 1, 2)};
    style.by_rows = one_in(&t->random, 6);
    style.by_pointers = one_in(&t->random, 15);
    style.odds = (int)DRAW(t, 5, 12, 100);
    return style;
}

typedef struct {
    int64_t compute, scale, a, b, c, d;
} matmul_types;

static matmul_types draw_types(trial *t) {
    static const matmul_types usual[] = {
        {68, 0, 0, 0, 0, 0},     {77, 0, 0, 0, 0, 0},    {68, 0, 2, 2, 2, 2},   {64, 2, 2, 2, 2, 2},
        {68, 0, 14, 14, 14, 14}, {68, 0, 14, 14, 0, 0},  {70, 1, 1, 1, 1, 1},   {68, 4, 4, 4, 4, 4},
        {70, 5, 5, 5, 5, 5},     {72, 10, 3, 3, 10, 10}, {72, 0, 3, 3, 3, 3},   {68, 0, 3, 3, 0, 0},
        {68, 0, 28, 28, 14, 14}, {68, 0, 28, 29, 0, 0},  {68, 0, 28, 28, 2, 28}};
    matmul_types types = usual[draw_between(&t->random, 0, COUNT_OF(usual) - 1)];
    types.compute = MOSTLY(t, 8, types.compute, 64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77, 78, 79);
    int64_t *const others[] = {&types.scale, &types.a, &types.b, &types.c, &types.d};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        *others[i] = MOSTLY(t, 25, *others[i], 0, 1, 2, 3, 4, 10, 14, 28, 29);
    text_add(&t->words, " compute=%lld scale=%lld", (long long)types.compute,
             (long long)types.scale);
    return types;
}

/* What programs may set as late as just before the product. */
static void set_addresses(trial *t, cublasLtMatmulDesc_t desc, matmul_types types, int epilogue) {
    bool is_float8 = types.a >= CUDA_R_8F_E4M3;
    if (epilogue != CUBLASLT_EPILOGUE_DEFAULT) {
        cudaDataType bias = !is_float8 ? types.d : types.c == CUDA_R_16F ? types.c : CUDA_R_16BF;
        bool is_mask = epilogue & (CUBLASLT_EPILOGUE_RELU | 8);
        SET_MATMUL(BIAS_POINTER, void *, fresh_array(types.d == CUDA_R_8I ? CUDA_R_32F : bias));
        SET_MATMUL(BIAS_BATCH_STRIDE, int64_t, DRAW(t, 0, LONGEST_SIDE, LONGEST_SIDE));
        SET_MATMUL(EPILOGUE_AUX_POINTER, void *, fresh_array(is_mask ? CUDA_R_8I : types.d));
        SET_MATMUL(EPILOGUE_AUX_LD, int64_t, MOSTLY(t, 8, is_mask ? 128 : LONGEST_SIDE, 0, 1, 8));
        SET_MATMUL(EPILOGUE_AUX_BATCH_STRIDE, int64_t,
                   MOSTLY(t, 8, (is_mask ? 128L : LONGEST_SIDE) * LONGEST_SIDE, 0));
    }
    int odds = is_float8 ? 2 : 40;
    if (one_in(&t->random, odds)) SET_MATMUL(A_SCALE_POINTER, void *, constant_array(0, 2));
    if (one_in(&t->random, odds)) SET_MATMUL(B_SCALE_POINTER, void *, constant_array(0, 0.25));
    if (one_in(&t->random, odds)) SET_MATMUL(C_SCALE_POINTER, void *, constant_array(0, 4));
    if (one_in(&t->random, 2L * odds)) SET_MATMUL(D_SCALE_POINTER, void *, constant_array(0, 0.5));
    if (one_in(&t->random, 2L * odds)) SET_MATMUL(AMAX_D_POINTER, void *, constant_array(0, 0));
}

static void ask_for_algorithm(trial *t, cublasLtMatmulDesc_t desc, const operand x[4]) {
    cublasLtMatmulPreference_t wishes;
    THEIRS(cublasLtMatmulPreferenceCreate)(&wishes);
    cublasLtMatmulHeuristicResult_t found = {0};
    int count = 0;
    int status =
        THEIRS(cublasLtMatmulAlgoGetHeuristic)(t->lt_handle, desc, x[0].layout, x[1].layout,
                                               x[2].layout, x[3].layout, wishes, 1, &found, &count);
    report(t, "cublasLtMatmulAlgoGetHeuristic", status || count ? status : -1);
    if (count)
        report(t, "cublasLtMatmulAlgoCheck",
               THEIRS(cublasLtMatmulAlgoCheck)(t->lt_handle, desc, x[0].layout, x[1].layout,
                                               x[2].layout, x[3].layout, &found.algo, &found));
    THEIRS(cublasLtMatmulPreferenceDestroy)(wishes);
}

static void *draw_scalar(trial *t, const char *name, cudaDataType type, bool *is_zero) {
    int64_t x = DRAW(t, 0, 1, 1, 2);
    text_add(&t->words, " %s=%lld", name, (long long)x);
    *is_zero = x == 0;
    return constant_array(type, (double)x);
}

static void leave_out(trial *t, const char *name, void *part) {
    text_add(&t->words, " %s=NULL", name);
    *(void **)part = NULL;
}

void matmul_trial(trial *t) {
    matmul_types types = draw_types(t);
    cublasLtMatmulDesc_t desc = NULL;
    int status = THEIRS(cublasLtMatmulDescCreate)(&desc, types.compute, types.scale);
    if (status) report(t, "cublasLtMatmulDescCreate", status);
    bool is_byte = facts_of(types.a)->size == 1;
    int64_t transa = is_byte ? MOSTLY(t, 8, 1, 0) : DRAW(t, 0, 0, 1, 1, 2);
    int64_t transb = is_byte ? MOSTLY(t, 8, 0, 1) : DRAW(t, 0, 0, 1, 1, 2);
    int64_t pointer_mode = MOSTLY(t, 4, 0, 1, 1, 2, 3, 4);
    int epilogue = (int)MOSTLY(t, 2, 1, 2, 4, 4, 6, 32, 36, 130, 134, 136, 152, 160, 164, 192, 208,
                               256, 512, 0, 5);
    SET_MATMUL(TRANSA, int32_t, transa);
    SET_MATMUL(TRANSB, int32_t, transb);
    SET_MATMUL(POINTER_MODE, int32_t, pointer_mode);
    SET_MATMUL(EPILOGUE, int32_t, epilogue);
    if (one_in(&t->random, 50)) SET_MATMUL(TRANSC, int32_t, 1);
    if (one_in(&t->random, 50)) SET_MATMUL(FILL_MODE, int32_t, DRAW(t, 0, 1));
    if (one_in(&t->random, 50)) SET_MATMUL(SM_COUNT_TARGET, int32_t, DRAW(t, -1, 1, 1000));

    int64_t m = draw_side(t), n = draw_side(t), k = draw_side(t);
    layout_style style = draw_style(t);
    operand x[4];
    x[0] = draw_operand(t, 'A', types.a, transa ? k : m, transa ? m : k, style);
    x[1] = draw_operand(t, 'B', types.b, transb ? n : k, transb ? k : n, style);
    x[2] = draw_operand(t, 'C', types.c, m, n, style);
    x[3] = draw_operand(t, 'D', types.d, m, n, style);
    operand given[4] = {x[0], x[1], x[2], x[3]};
    bool alpha_is_zero, beta_is_zero, asks_early = one_in(&t->random, 2);
    void *alpha = draw_scalar(t, "alpha", types.scale, &alpha_is_zero);
    void *beta = draw_scalar(t, "beta", types.scale, &beta_is_zero);
    bool leaves_c = (beta_is_zero && pointer_mode == 0) || pointer_mode == 3;
    if (one_in(&t->random, 4)) {
        text_add(&t->words, " D=C");
        given[3].address = given[2].address;
    } else if (leaves_c && one_in(&t->random, 2)) {
        leave_out(t, "C", (void *)&given[2].address);
        if (one_in(&t->random, 4)) leave_out(t, "Cdesc", (void *)&given[2].layout);
    }
    if (pointer_mode == 3 && one_in(&t->random, 2)) leave_out(t, "beta", (void *)&beta);
    if (m * n * k == 0 && one_in(&t->random, 3)) leave_out(t, "A", (void *)&given[0].address);

    if (asks_early) ask_for_algorithm(t, desc, given);
    set_addresses(t, desc, types, epilogue);
    if (!asks_early) ask_for_algorithm(t, desc, given);
    report(t, "cublasLtMatmul",
           THEIRS(cublasLtMatmul)(t->lt_handle, desc, alpha, given[0].address, given[0].layout,
                                  given[1].address, given[1].layout, beta, given[2].address,
                                  given[2].layout, given[3].address, given[3].layout, NULL, NULL, 0,
                                  NULL));
    for (size_t i = 0; i < COUNT_OF(x); i++) THEIRS(cublasLtMatrixLayoutDestroy)(x[i].layout);
    THEIRS(cublasLtMatmulDescDestroy)(desc);
}

void transform_trial(trial *t) {
    int64_t type = DRAW(t, 0, 0, 1, 2, 3, 4, 5, 10, 14), types[4];
    for (size_t i = 0; i < COUNT_OF(types); i++)
        types[i] = MOSTLY(t, 6, type, 0, 0, 1, 2, 3, 4, 7, 8, 10, 14, 28);
    int64_t transa = DRAW(t, 0, 0, 1, 2), transb = DRAW(t, 0, 0, 1, 2);
    int64_t pointer_mode = MOSTLY(t, 4, 0, 1, 1, 2, 3, 4);
    text_add(&t->words, " scale=%lld transa=%lld transb=%lld pointerMode=%lld", (long long)types[3],
             (long long)transa, (long long)transb, (long long)pointer_mode);
    cublasLtMatrixTransformDesc_t desc = NULL;
    int status = THEIRS(cublasLtMatrixTransformDescCreate)(&desc, types[3]);
    if (status) report(t, "cublasLtMatrixTransformDescCreate", status);
    const int64_t settings[] = {[CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE] = pointer_mode,
                                [CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA] = transa,
                                [CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB] = transb};
    for (size_t id = 1; id < COUNT_OF(settings); id++)
        SET(cublasLtMatrixTransformDescSetAttribute, desc, id, int32_t, settings[id]);

    int64_t m = draw_side(t), n = draw_side(t);
    layout_style style = draw_style(t);
    operand x[3];
    x[0] = draw_operand(t, 'A', types[0], transa ? n : m, transa ? m : n, style);
    x[1] = draw_operand(t, 'B', types[1], transb ? n : m, transb ? m : n, style);
    x[2] = draw_operand(t, 'C', types[2], m, n, style);
    operand given[2] = {x[0], x[1]};
    void *scalars[2];
    for (int i = 0; i < 2; i++) {
        bool is_zero;
        scalars[i] = draw_scalar(t, i ? "beta" : "alpha", types[3], &is_zero);
        if (!is_zero || pointer_mode != 0 || one_in(&t->random, 3)) continue;
        leave_out(t, i ? "B" : "A", (void *)&given[i].address);
        if (one_in(&t->random, 2)) leave_out(t, i ? "Bdesc" : "Adesc", (void *)&given[i].layout);
    }
    report(t, "cublasLtMatrixTransform",
           THEIRS(cublasLtMatrixTransform)(t->lt_handle, desc, scalars[0], given[0].address,
                                           given[0].layout, scalars[1], given[1].address,
                                           given[1].layout, x[2].address, x[2].layout, NULL));
    for (size_t i = 0; i < COUNT_OF(x); i++) THEIRS(cublasLtMatrixLayoutDestroy)(x[i].layout);
    THEIRS(cublasLtMatrixTransformDescDestroy)(desc);
}

static void *function_for(const char *noun, const char *verb, char name[64]) {
    snprintf(name, 64, "cublasLt%s%s", noun, verb);
    return function_named(name);
}

void attribute_trial(trial *t) {
    static const struct {
        const char *noun;
        int ids;
    } kinds[] = {{"MatrixLayout", 15},     {"MatmulDesc", 43},   {"MatrixTransformDesc", 5},
                 {"MatmulPreference", 18}, {"EmulationDesc", 7}, {"MatmulAlgoConfig", 10}};
    int kind = (int)DRAW(t, 0, 0, 1, 1, 1, 1, 2, 3, 3, 4, 5);
    cublasLtMatmulDescOpaque_t desc;
    void *place = &desc;
    switch (kind) {
    case 0: THEIRS(cublasLtMatrixLayoutInit_internal)(place, sizeof desc, 0, 4, 4, 4); break;
    case 1: THEIRS(cublasLtMatmulDescInit_internal)(place, sizeof desc, 68, 0); break;
    case 2: THEIRS(cublasLtMatrixTransformDescInit_internal)(place, sizeof desc, 0); break;
    case 3: THEIRS(cublasLtMatmulPreferenceInit_internal)(place, sizeof desc); break;
    case 4: THEIRS(cublasLtEmulationDescInit_internal)(place, sizeof desc); break;
    default: THEIRS(cublasLtMatmulAlgoInit)(t->lt_handle, 68, 0, 0, 0, 0, 0, 0, place);
    }
    int id = (int)draw_between(&t->random, 0, kinds[kind].ids - 1);
    size_t bytes = (size_t)DRAW(t, 4, 4, 4, 4, 8, 8, 8, 0, 1, 2, 16), written;
    int64_t value[2] = {
        MOSTLY(t, 3, draw_between(&t->random, 0, 8), -1, 13, 68, 999, 0x8000, 1L << 33)};
    text_add(&t->words, " attr=%d sizeInBytes=%zu value=%lld", id, bytes, (long long)value[0]);
    char name[64];
    int (*get)(void *, int, void *, size_t, size_t *) =
        function_for(kinds[kind].noun, "GetAttribute", name);
    report(t, name, get(place, id, constant_array(CUDA_R_8I, 7), bytes, &written));
    int (*set)(void *, int, const void *, size_t) =
        function_for(kinds[kind].noun, "SetAttribute", name);
    report(t, name, set(place, id, value, bytes));
}
