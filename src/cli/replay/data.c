#include "cli/replay/data.h"

#include "cli/measure/machine.h"
#include "cli/replay/logged_call.h"

#include <string.h>

host_array lay_out(const seen_array *a) {
    host_array h = {.is = a, .pitch = a->view.batch_stride * element_size(a->view.type)};
    h.bytes = bytes_spanned(a, &h.before);
    if (a->view.indirect) h.pitch = round_up(h.bytes, 16);
    if ((double)h.pitch * (double)a->batch > 0x1p56)
        give_up("%s is larger than any memory", a->name);
    if (a->view.indirect) h.bytes = h.pitch * a->batch;
    if (a->batch <= 0 || a->elements <= 0) h.bytes = h.before = h.pitch = 0;
    return h;
}

static void store(const seen_array *a, char *address, number x) {
    if (is_float8(a->format))
        *address = (char)float_to_byte(a->format, (float)x.re);
    else
        write_element(a->view.type, address, x);
}

typedef struct {
    const host_array *array;
    double scale;
} filling;

/* It fills a double's mantissa. Shorter numbers would flatter FP64's emulation. */
static double signed_fraction(uint64_t bits) { return (double)(int64_t)bits * 0x1p-63; }

static void fill_part(void *shared, int part, int64_t first, int64_t end) {
    (void)part;
    const filling *f = shared;
    const seen_array *a = f->array->is;
    element_type real = real_type(a->view.type);
    bool is_whole = real >= I32 && real <= U8 && !is_float8(a->format);
    for (int64_t i = first; i < end; i++) {
        uint64_t bits = scrambled((uint64_t)i * 128 + (unsigned char)a->name[0]);
        number x = {f->scale * signed_fraction(bits), f->scale * signed_fraction(scrambled(bits))};
        if (is_whole) x = (number){trunc(4 * x.re), trunc(4 * x.im)};
        store(a, f->array->start + i * element_size(a->view.type), x);
    }
}

static bool is_divided_by(const seen_array *a, const char *routine) {
    static const char *const solvers[] = {"trs", "tbs", "tps", "getr", "matinv", "gels", "geqrf"};
    for (size_t i = 0; i < COUNT_OF(solvers); i++)
        if (strstr(routine, solvers[i])) return a->name[0] == 'A';
    return false;
}

bool is_solved_in_place(const seen_array *a, const char *routine) {
    static const char *const solvers[] = {"trs", "tbs", "tps", "getrf", "gels", "geqrf"};
    for (size_t i = 0; i < COUNT_OF(solvers); i++)
        if (strstr(routine, solvers[i])) return strchr("ABCx", a->name[0]);
    return false;
}

static bool is_pivots(const seen_array *a) {
    return strcmp(a->name, "P") == 0 || strcmp(a->name, "devIpiv") == 0;
}

int64_t period_of(const host_array *h, const char *routine) {
    enum { PRIME = 65521 };
    const seen_array *a = h->is;
    int64_t size = element_size(a->view.type);
    if (a->is_scalar || a->on_host) return h->bytes;
    if (is_pivots(a)) return smaller(h->bytes, a->elements * size);
    if (!is_divided_by(a, routine)) return smaller(h->bytes, PRIME * size);
    return a->view.indirect ? smaller(h->bytes, PRIME / (h->pitch + 1) * h->pitch + h->pitch)
                            : h->bytes;
}

static void set_diagonals(const host_array *h, int64_t period) {
    const matrix *m = &h->is->view;
    for (int64_t entry = 0; entry < h->is->batch && entry * h->pitch < period; entry++)
        for (int64_t i = 0; i < smaller(m->rows, m->cols); i++)
            store(h->is,
                  h->start + h->before + entry * h->pitch +
                      stored_index(m, i, i) * element_size(m->type),
                  (number){1.25, 0});
}

void generate(const host_array *h, const char *routine, const char *stated) {
    const seen_array *a = h->is;
    int64_t size = element_size(a->view.type), period = period_of(h, routine),
            count = period / size;
    if (a->is_scalar || is_pivots(a) || strstr(a->name, "SCALE")) {
        for (int64_t i = 0; i < count; i++) {
            number x = {is_pivots(a) ? (double)(i % a->elements + 1) : 1, 0};
            if (a->code_of_one) x.re = a->code_of_one;
            if (stated && *stated) next_number(&stated, &x);
            store(a, h->start + i * size, x);
        }
        return;
    }
    bool dominant = count > 0 && is_divided_by(a, routine);
    filling f = {h, dominant ? 0.5 / (double)larger(a->view.rows, a->view.cols) : 1};
    period > MIB ? in_parts(count, fill_part, &f) : fill_part(&f, 0, 0, count);
    if (dominant) set_diagonals(h, period);
}

void take_samples(const host_array *h, const char *home, number *samples, int count) {
    const seen_array *a = h->is;
    int64_t size = element_size(a->view.type), elements = h->bytes / size;
    if (elements == 0 || a->format == BIT_MASK) return;
    /* They come in runs, since each copy from a GPU takes a while. */
    enum { RUN = 8 };
    int64_t run = smaller(RUN, elements);
    for (int first = 0; first < count; first += RUN) {
        int64_t starts = elements - run + 1;
        int64_t index = elements <= count
                            ? smaller(first, starts - 1)
                            : (int64_t)(scrambled((uint64_t)first) % (uint64_t)starts);
        number bytes[RUN];
        if (a->on_host)
            memcpy(bytes, home + index * size, (size_t)(run * size));
        else
            copy_memory(bytes, home + index * size, run * size);
        wait_for_work();
        for (int i = 0; i < run; i++) {
            const char *address = (const char *)bytes + i * size;
            samples[first + i] = is_float8(a->format)
                                     ? (number){byte_to_float(a->format, (uint8_t)*address), 0}
                                     : read_element(a->view.type, address);
        }
    }
}
