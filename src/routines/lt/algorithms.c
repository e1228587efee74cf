/* cuBLASLt lets a program choose among algorithms. Ballast has one, which plans by the shape. */
#include "routines/lt/matmul.h"

#include <string.h>

enum { AMPLE_WORKSPACE = 32 * MIB };

static bool has_room(call *call, const arguments *args) {
    return (!args->count.name || is_between(call, args->count, 1, INT32_MAX)) &&
           call_needs(call, args->result.name, args->result.address) &&
           (!args->x.name || call_needs(call, args->x.name, args->x.address));
}

static void give_count(const call *call, const arguments *args) {
    if (args->x.address) *(int *)args->x.address = call->status == SUCCESS;
}

/* Any workspace will do, but one spares Ballast memory of its own. The algorithm carries the size,
 * for the check to report. */
void ballast_lt_find_algorithm(call *call, const arguments *args) {
    const lt_preference *wishes = ((const lt_arguments *)args->more)->preference;
    if (has_room(call, args)) describe_matmul(call, args);
    give_count(call, args);
    if (call->status != SUCCESS) return;
    cublasLtMatmulHeuristicResult_t *results = (void *)args->result.address;
    uint64_t allowed = wishes ? (uint64_t)wishes->workspace_bytes : 0;
    results[0] = (cublasLtMatmulHeuristicResult_t){
        .workspaceSize = allowed < AMPLE_WORKSPACE ? allowed : AMPLE_WORKSPACE, .wavesCount = 1};
    lt_algorithm algorithm;
    reset_descriptor(LT_ALGORITHM, &algorithm);
    algorithm.workspace_bytes = (int64_t)results[0].workspaceSize;
    algorithm.invariance = wishes && wishes->reductions == 0 ? INVARIANT_ALGORITHM : 0;
    if (wishes) memcpy(algorithm.averages, wishes->averages, sizeof algorithm.averages);
    memcpy(&results[0].algo, &algorithm, sizeof algorithm);
    for (int64_t i = 1; i < args->count.value; i++)
        results[i] = (cublasLtMatmulHeuristicResult_t){.state = CUBLAS_STATUS_NOT_SUPPORTED};
}

/* The result's own algorithm, which may be the one that is checked, stays as it is. */
void ballast_lt_check_algorithm(call *call, const arguments *args) {
    if (has_room(call, args) && call_needs(call, args->y.name, args->y.address))
        describe_matmul(call, args);
    if (call->status != SUCCESS) return;
    cublasLtMatmulHeuristicResult_t *result = (void *)args->result.address;
    lt_algorithm checked = algorithm_at(args->y.address);
    /* An algorithm that a program saved from NVIDIA's library holds anything. */
    int64_t bytes = larger(0, smaller(checked.workspace_bytes, AMPLE_WORKSPACE));
    *result = (cublasLtMatmulHeuristicResult_t){
        .algo = result->algo, .workspaceSize = (size_t)bytes, .wavesCount = 1};
}

static bool takes_types(call *call, const arguments *args) {
    if (has_room(call, args))
        check_matmul_types(call, (matmul_types){args->compute, args->alpha.type, args->a.type,
                                                args->b.type, args->c.type, args->y.type});
    return call->status == SUCCESS;
}

void ballast_lt_list_algorithms(call *call, const arguments *args) {
    if (takes_types(call, args)) *(int *)args->result.address = 0;
    give_count(call, args);
}

/* A program may have stored the number of one of NVIDIA's algorithms, so any is taken. */
void ballast_lt_init_algorithm(call *call, const arguments *args) {
    if (!takes_types(call, args) || !is_between(call, args->algo, 0, INT32_MAX)) return;
    lt_algorithm *algorithm = memset((void *)args->result.address, 0, sizeof(cublasLtMatmulAlgo_t));
    reset_descriptor(LT_ALGORITHM, algorithm);
    algorithm->id = (int32_t)args->algo.value;
}
