#include "core/group_list.h"

#include "core/view.h"

static bool is_by_rows(const matrix *m) { return m->row_stride != 1; }
static int64_t leading_of(const matrix *m) { return is_by_rows(m) ? m->row_stride : m->col_stride; }

static int64_t offset_of(const matrix *m) {
    return stored_index(m, m->first_row, m->first_col) * element_size(m->type);
}

static bool fits_list(const matrix *m) {
    return m->indirect && is_dense(m) && (m->row_stride == 1 || m->col_stride == 1) &&
           leading_of(m) >= 0 && (m->rows | m->cols | leading_of(m)) <= INT32_MAX;
}

static bool is_floating(element_type type, element_type compute) {
    return type == compute || (compute == F32 && (type == F16 || type == BF16));
}

bool can_be_listed(const product_op *p) {
    return (p->compute == F32 || p->compute == F64) && p->a.type == p->b.type &&
           is_floating(p->a.type, p->compute) && is_floating(p->c.type, p->compute) &&
           !p->alpha.address && !p->beta.address && fits_list(&p->a) && fits_list(&p->b) &&
           fits_list(&p->c) && !is_by_rows(&p->c);
}

static void start_list(grouped_op *list, const product_op *p) {
    *list = (grouped_op){
        .matrices = {p->a.address, p->b.address, p->c.address, p->c.address},
        .offsets = {offset_of(&p->a), offset_of(&p->b), offset_of(&p->c), offset_of(&p->c)},
        .input_type = (uint8_t)p->a.type,
        .output_type = (uint8_t)p->c.type,
        .compute = (uint8_t)p->compute,
        .precision = (uint8_t)p->precision,
        .is_invariant = p->is_invariant,
        .is_listed = true};
}

bool add_to_list(grouped_op *list, const product_op *p) {
    if (list->count == 0) start_list(list, p);
    const double values[] = {p->alpha.value.re, p->beta.value.re};
    uint32_t scalars[2][2];
    memcpy(scalars, values, sizeof values);
    int row = list->count ? list->list[list->count - 1].group.scalars : GROUP_LIST_ROWS;
    if (list->count == 0 || memcmp(list->list[row].scalars, scalars, sizeof scalars) != 0) row--;
    int64_t first = (void *const *)p->c.address - list->matrices[GROUP_D];
    if (list->count == MOST_GROUPS || row <= list->count || first > MOST_LISTED_ENTRIES)
        return false;
    memcpy(list->list[row].scalars, scalars, sizeof scalars);
    list->list[list->count++].group = (listed_group){.m = (int32_t)p->c.rows,
                                                     .n = (int32_t)p->c.cols,
                                                     .k = (int32_t)p->a.cols,
                                                     .lda = (uint32_t)leading_of(&p->a),
                                                     .a_by_rows = is_by_rows(&p->a),
                                                     .ldb = (uint32_t)leading_of(&p->b),
                                                     .b_by_rows = is_by_rows(&p->b),
                                                     .ldc = (uint32_t)leading_of(&p->c),
                                                     .first_entry = (uint32_t)first,
                                                     .entries = (uint32_t)p->batch,
                                                     .scalars = (uint32_t)row};
    return true;
}

static matrix listed_matrix(const grouped_op *list, const listed_group *g, int which, int64_t rows,
                            int64_t cols, int64_t leading, bool by_rows) {
    element_type type = which == GROUP_D ? list->output_type : list->input_type;
    const void *addresses = (const void *)(list->matrices[which] + g->first_entry);
    matrix m = by_rows ? transposed(column_major(type, addresses, cols, rows, leading))
                       : column_major(type, addresses, rows, cols, leading);
    m.offset = list->offsets[which] / element_size(type);
    m.indirect = true;
    return m;
}

product_op listed_product(const grouped_op *list, int group) {
    const listed_group *g = &list->list[group].group;
    return (product_op){.alpha = constant(listed_scalar(list, g, false)),
                        .beta = constant(listed_scalar(list, g, true)),
                        .a = listed_matrix(list, g, GROUP_A, g->m, g->k, g->lda, g->a_by_rows),
                        .b = listed_matrix(list, g, GROUP_B, g->k, g->n, g->ldb, g->b_by_rows),
                        .c = listed_matrix(list, g, GROUP_D, g->m, g->n, g->ldc, false),
                        .batch = g->entries,
                        .compute = list->compute,
                        .precision = list->precision,
                        .is_invariant = list->is_invariant};
}
