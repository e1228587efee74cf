/* The planner of each operation. False declines it, with nothing emitted. Scratch that a planner
 * takes is given back by its caller. */
#pragma once

#include "core/backend.h"
#include "cuda/plan/plan.h"

bool plan_map(planner *planner, const map_op *op);
bool plan_reduce(planner *planner, const reduce_op *op);
bool plan_rotation(planner *planner, const rotation_op *op);
bool plan_product(planner *planner, const product_op *op);
gram_method choose_gram_method(const planner *planner, const product_op *op);
bool plan_epilogue(planner *planner, const epilogue_op *op);
bool plan_fused_product(planner *planner, const fused_op *op);
bool plan_recode(planner *planner, const recode_op *op);
bool plan_grouped(planner *planner, const grouped_op *op);
bool gains_from_grouping(const planner *planner, const grouped_op *op, int group);
bool plan_one_pass_product(planner *planner, const one_pass_op *op);
bool plan_quantised(planner *planner, const quantised_op *op);
bool plan_solve(planner *planner, const solve_op *op);
bool plan_factor(planner *planner, const factor_op *op);
bool plan_reflect(planner *planner, const factor_op *op);
bool plan_invert(planner *planner, const invert_op *op);
bool plan_system(planner *planner, const system_op *op);
bool plan_interchange(planner *planner, const interchange_op *op);

/* plan_map() offers this each operation whose output's columns are its runs. */
bool plan_map_tiles(planner *planner, const map_op *op, bool is_crossed);

/* plan_solve() first offers this each system with one right-hand side. */
bool plan_vector_solve(planner *planner, const solve_op *op);
