#include "operand.h"

#include "target.h"

#include <stdlib.h>

static int64_t index_of(const operand *o, int64_t i, int64_t j) {
    switch (o->storage) {
    case FULL: return i + j * o->step;
    case BAND: return o->above + i - j + j * o->step;
    case PACKED: return i + (o->below == 0 ? j * (j + 1) : j * (2 * o->rows - j - 1)) / 2;
    case VECTOR: return o->step < 0 ? (o->rows - 1 - i) * -o->step : i * o->step;
    default: return i + j * o->rows;
    }
}

static int64_t span_of(const operand *o) {
    if (o->rows == 0 || o->cols == 0) return 0;
    if (o->storage == VECTOR) return (o->rows - 1) * llabs(o->step) + 1;
    return o->storage == BAND ? o->cols * o->step : index_of(o, o->rows - 1, o->cols - 1) + 1;
}

static int64_t byte_of(const operand *o, int64_t entry, int64_t index) {
    return (o->start + entry * o->stride + index) * facts_of(o->type)->size;
}

/* Arrays that are aligned and end at their allocation's end are as common as the others. */
static void lay_out(operand *o, generator *g) {
    int64_t guard = one_in(g, 2) ? 0 : draw_between(g, 1, 9), span = span_of(o);
    o->stride = span + (o->storage == CONTIGUOUS && o->batching == ONE_ARRAY ? 0 : guard);
    if (o->batching == STRIDES && o->role == INPUT && one_in(g, 5)) o->stride = 0;
    int64_t to_last = larger(o->entries - 1, 0) * o->stride;
    o->start = guard;
    o->bytes = (guard + to_last + span + guard) * facts_of(o->type)->size;
    if (o->batching != ONE_ARRAY && one_in(g, 3)) {
        o->start += to_last;
        o->stride = -o->stride;
    }
}

static double draw_part(generator *g, bool small_integers) {
    return small_integers ? (double)draw_between(g, -3, 3) : 2 * draw_fraction(g) - 1;
}

static value draw_entry(const operand *o, generator *g, bool small_integers, int64_t i, int64_t j) {
    small_integers |= facts_of(o->type)->roundoff == 0;
    double re = draw_part(g, small_integers), im = draw_part(g, small_integers);
    value v = re + im * I;
    int64_t heavy_row = o->contents == SHUFFLED ? (j + o->rows / 3) % o->rows : j;
    switch (o->contents) {
    case DOMINANT:
    case SHUFFLED:
        return i == heavy_row ? 2 + v / 4
                              : v / (4 * sqrt((double)smaller(o->rows, 1 + o->below + o->above)));
    case PIVOTS: return (double)draw_between(g, i + 1, o->rows);
    case GIVEN: return o->given[i];
    default: return o->symmetry == HERMITIAN && i == j ? re : v;
    }
}

static void fill(operand *o, generator *g, bool small_integers, int64_t entry) {
    for (int64_t j = 0; j < o->cols; j++)
        for (int64_t i = larger(0, j - o->above); i < smaller(o->rows, j + o->below + 1); i++) {
            value *v = &o->before[place_of(o, entry, i, j)];
            if (!is_stored_entry(o, i, j)) {
                *v = 1;
                continue;
            }
            *v = o->stride == 0 && entry > 0
                     ? o->before[place_of(o, 0, i, j)]
                     : rounded(o->type, draw_entry(o, g, small_integers, i, j));
            if (o->symmetry != GENERAL)
                o->before[place_of(o, entry, j, i)] = o->symmetry == HERMITIAN ? conj(*v) : *v;
            bool real_only = o->symmetry == HERMITIAN && i == j && o->role == INPUT;
            encode(o->type, real_only ? __builtin_complex(creal(*v), (double)NAN) : *v,
                   o->sent + byte_of(o, entry, index_of(o, i, j)));
        }
}

void realise(operand *o, generator *g, bool small_integers) {
    lay_out(o, g);
    size_t values = (size_t)(o->entries * o->rows * o->cols) + 1, bytes = (size_t)o->bytes;
    o->before = calloc(values, sizeof(value));
    o->after = calloc(values, sizeof(value));
    o->sent = memset(malloc(bytes + 1), 0xFF, bytes);
    for (int64_t entry = 0; entry < o->entries && o->contents != UNREAD; entry++)
        fill(o, g, small_integers, entry);
    o->home = o->on_host ? memcpy(malloc(bytes + 1), o->sent, bytes) : device_copy(o->sent, bytes);
    o->argument = o->home + byte_of(o, 0, 0);
    if (o->batching == POINTERS) {
        char **table = (char **)calloc((size_t)o->entries + 1, sizeof *table);
        for (int64_t entry = 0; entry < o->entries; entry++)
            table[entry] = o->home + byte_of(o, entry, 0);
        o->argument = device_copy((void *)table, (size_t)o->entries * sizeof *table);
        free((void *)table);
    }
}

bool collect(operand *o, bool frozen) {
    char *now = malloc((size_t)o->bytes + 1);
    if (o->on_host)
        memcpy(now, o->home, (size_t)o->bytes);
    else
        fetch_bytes(now, o->home, (size_t)o->bytes);
    for (int64_t entry = 0; entry < o->entries && o->role != INPUT && !frozen; entry++)
        for (int64_t j = 0; j < o->cols; j++)
            for (int64_t i = larger(0, j - o->above); i < smaller(o->rows, j + o->below + 1); i++) {
                int64_t at = byte_of(o, entry, index_of(o, i, j));
                o->after[place_of(o, entry, i, j)] = decode(o->type, now + at);
                memcpy(now + at, o->sent + at, (size_t)facts_of(o->type)->size);
            }
    bool intact = memcmp(now, o->sent, (size_t)o->bytes) == 0;
    free(now);
    return intact;
}

void discard(operand *o) {
    free(o->before);
    free(o->after);
    free(o->sent);
    if (o->on_host) free(o->home);
}
