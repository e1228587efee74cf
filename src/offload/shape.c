#include "offload/shape.h"

#include <string.h>

/* Not toupper(), which follows the program's locale. */
static char capital(char c) { return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c); }

static char other_of(char c, char one, char other) {
    return (char)(c == one ? other : c == other ? one : '?');
}

bool is_rank_update(const host_call *c) {
    return c->routine == HOST_SYRK || c->routine == HOST_SYR2K;
}

static char mirror_letter(const host_call *c) { return c->structure == HERMITIAN ? 'C' : 'T'; }

#define SWAP(x, y)                \
    do {                          \
        __typeof__(x) held = (x); \
        (x) = (y), (y) = held;    \
    } while (0)

host_call by_columns(host_call c, number *alpha) {
    c.side = capital(c.side);
    c.uplo = capital(c.uplo);
    c.diag = capital(c.diag);
    c.transa = capital(c.transa);
    c.transb = capital(c.transb);
    if (is_rank_update(&c) && !is_complex(c.type) && c.transa == 'C') c.transa = 'T';
    if (c.layout != 'R') return c;
    c.layout = 'C';
    if (c.side) c.side = other_of(c.side, 'L', 'R');
    if (c.uplo) c.uplo = other_of(c.uplo, 'L', 'U');
    if (is_rank_update(&c))
        c.transa = other_of(c.transa, 'N', mirror_letter(&c));
    else
        SWAP(c.m, c.n);
    if (c.routine == HOST_GEMM) {
        SWAP(c.transa, c.transb);
        SWAP(c.a, c.b);
        SWAP(c.lda, c.ldb);
    }
    if (c.routine == HOST_SYR2K && c.structure == HERMITIAN && c.alpha) {
        number x = read_element(c.type, c.alpha);
        write_element(c.type, alpha, (number){x.re, -x.im});
        c.alpha = alpha;
    }
    return c;
}

static extent stored(char trans, int64_t rows, int64_t cols) {
    return trans == 'N' ? (extent){rows, cols} : (extent){cols, rows};
}

static double area(extent e) { return (double)e.rows * (double)e.cols; }

bool reads_output(const host_call *c) {
    if (!c->beta) return true;
    bool is_real = c->structure == HERMITIAN && is_rank_update(c);
    number beta = read_element(is_real ? real_type(c->type) : c->type, c->beta);
    return beta.re != 0 || beta.im != 0;
}

host_shape shape_of(const host_call *c) {
    int64_t order = c->side == 'L' ? c->m : c->n, depth = c->side ? order : c->k;
    host_shape s = {.a = {order, order}, .c = {is_rank_update(c) ? c->n : c->m, c->n}};
    if (!c->side) s.a = stored(c->transa, s.c.rows, c->k);
    if (c->routine == HOST_GEMM) s.b = stored(c->transb, c->k, c->n);
    if (c->routine == HOST_SYMM) s.b = s.c;
    if (c->routine == HOST_SYR2K) s.b = s.a;
    bool is_halved = c->routine == HOST_SYRK || c->routine >= HOST_TRMM;
    s.flops = area(s.c) * (double)depth * (is_halved ? 1 : 2) * (is_complex(c->type) ? 4 : 1);
    s.bytes_moved = (area(s.a) + area(s.b) + 2 * area(s.c)) * (double)element_size(c->type);
    return s;
}

static bool is_one_of(char c, const char *letters) { return c && strchr(letters, c); }

static bool has_valid_options(const host_call *c) {
    if (c->layout != 'C') return false;
    if (c->routine == HOST_GEMM) return is_one_of(c->transa, "NTC") && is_one_of(c->transb, "NTC");
    if (!is_one_of(c->uplo, "LU")) return false;
    if (is_rank_update(c)) return c->transa == 'N' || c->transa == mirror_letter(c);
    return is_one_of(c->side, "LR") &&
           (c->routine == HOST_SYMM || (is_one_of(c->transa, "NTC") && is_one_of(c->diag, "NU")));
}

bool is_valid_work(const host_call *c) {
    host_shape s = shape_of(c);
    bool has_b = s.b.rows > 0, has_beta = c->routine < HOST_TRMM;
    return has_valid_options(c) && smaller(s.a.rows, s.a.cols) > 0 &&
           smaller(s.c.rows, s.c.cols) > 0 && c->lda >= s.a.rows && c->ldc >= s.c.rows &&
           (!has_b || (c->ldb >= s.b.rows && c->b)) && c->alpha && c->a && c->c &&
           (c->beta || !has_beta);
}
