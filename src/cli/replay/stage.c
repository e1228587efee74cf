#include "cli/replay/stage.h"

#include "cli/measure/machine.h"
#include "cuda/driver.h"

#include <stdlib.h>
#include <string.h>

/* cuBLASLt lies beside cuBLAS. */
static void open_libraries(staged_call *s) {
    const replay_form *form = s->form;
    invocation *v = &s->invocation;
    v->cublas = !form->of_peer       ? open_ballast()
                : form->peer_file[0] ? library_named(form->peer_file, NULL)
                                     : open_nvidia_cublas();
    name_file(v->cublas, "cublasCreate_v2", &s->form->measured);
    if (!strstr(v->call->function->name, "cublasLt")) return;
    const char *file = form->measured.library, *end = file;
    while (strstr(end, "cublas")) end = strstr(end, "cublas") + strlen("cublas");
    text name = {0};
    text_add(&name, "%.*sLt%s", (int)(end - file), file, end);
    v->lt = library_named(text_of(&name), NULL);
    text_free(&name);
}

/* Until an array is described it is some host memory, whose bytes are not 0 or 1 in any type. */
static void use_placeholders(staged_call *s) {
    const logged_call *call = s->invocation.call;
    size_t longest_list = 0;
    for (int i = 0; i < call->count; i++)
        if (call->arguments[i].is.kind == INTEGERS && call->arguments[i].text)
            longest_list = strlen(call->arguments[i].text);
    size_t bytes = (longest_list + 8) * sizeof(number);
    for (int i = 0; i < call->count; i++)
        if (call->arguments[i].is.kind == ARRAY)
            s->invocation.address[i] = s->placeholders[i] = memset(zeroed(bytes), 0x3C, bytes);
}

int call_inspected(staged_call *s, inspection *seen) {
    void (*inspect)(inspection *) = function_in(s->invocation.cublas, "ballast_inspect_calls");
    inspect(seen);
    int status = invoke(&s->invocation);
    inspect(NULL);
    return status;
}

static void describe(staged_call *s) {
    inspection seen = {.describes_only = true};
    pass_attributes(&s->invocation);
    call_inspected(s, &seen);
    s->form->is_described = true;
    s->form->array_count = seen.array_count;
    for (int i = 0; i < seen.array_count; i++) {
        s->form->arrays[i] = seen.arrays[i];
        s->form->arrays[i].on_host |= is_xt(&s->invocation);
    }
}

/* -1 if the call does not describe it. */
static int index_of(const replay_form *form, const argument *a) {
    for (int i = 0; i < form->array_count; i++)
        if (strcmp(form->arrays[i].name, a->is.name) == 0) return i;
    return -1;
}

static char *pointer_tables(const placed_array *p, int copies) {
    int64_t batch = larger(0, p->host.is->batch), bytes = copies * batch * (int64_t)sizeof(char *);
    char *tables = take_memory(bytes + 1), **entries = (char **)zeroed((size_t)bytes);
    for (int64_t i = 0; i < copies * batch; i++)
        entries[i] = p->home + i / batch * p->copy_pitch + i % batch * p->host.pitch;
    copy_memory(tables, (const void *)entries, bytes);
    wait_for_work();
    free((void *)entries);
    return tables;
}

/* An array that others are the same as must hold the largest of them. */
static host_array shared_layout(staged_call *s, const argument *a, int index) {
    const logged_call *call = s->invocation.call;
    host_array h = lay_out(&s->form->arrays[index]);
    for (const argument *other = call->arguments; other < call->arguments + call->count; other++) {
        if (other->same_as != a || index_of(s->form, other) < 0) continue;
        host_array theirs = lay_out(&s->form->arrays[index_of(s->form, other)]);
        if (theirs.is->view.indirect != h.is->view.indirect)
            give_up("%s is %s, but only one holds pointers", other->is.name, a->is.name);
        s->placed[index].is_written |= other->is.is_written;
        int64_t after = larger(h.bytes - h.before, theirs.bytes - theirs.before);
        h.before = larger(h.before, theirs.before);
        h.bytes = h.before + after;
        if (h.is->view.indirect) h.pitch = larger(h.pitch, theirs.pitch);
    }
    return h;
}

static void place(staged_call *s, int position, int index) {
    enum { ALIGNMENT = 256 };
    const argument *a = &s->call.arguments[position];
    placed_array *p = &s->placed[index];
    p->is_written = a->is.is_written;
    p->host = shared_layout(s, a, index);
    const seen_array *is = p->host.is;
    int64_t shift = is->view.indirect ? 0 : a->integer, room = p->host.bytes + shift + 1;
    /* Setting an attribute anew would be timed with the call. */
    int copies = is->on_host || is->is_scalar || a->attribute ? 1 : s->copies;
    p->copy_pitch = copies > 1 ? round_up(room, ALIGNMENT) : 0;
    p->home = is->on_host ? zeroed((size_t)room)
                          : take_memory(larger(room, copies * p->copy_pitch) + shift) + shift;
    const char *routine = s->call.function->name;
    p->host.start = zeroed((size_t)period_of(&p->host, routine));
    generate(&p->host, routine, a->attribute ? NULL : a->text);
    /* Even a plan depends on these. */
    if (is->on_host) memcpy(p->home, p->host.start, (size_t)p->host.bytes);
    s->addresses[position].first =
        is->view.indirect ? pointer_tables(p, copies) : p->home + p->host.before;
    s->addresses[position].step = is->view.indirect && copies > 1
                                      ? larger(0, is->batch) * (int64_t)sizeof(char *)
                                      : p->copy_pitch;
}

static void place_arrays(staged_call *s) {
    const logged_call *call = &s->call;
    for (int i = 0; i < call->count; i++) {
        const argument *a = &call->arguments[i];
        int index = a->is.kind == ARRAY && !a->same_as ? index_of(s->form, a) : -1;
        s->addresses[i].first = a->is_null ? NULL : s->invocation.address[i];
        if (!a->is_null && index >= 0) place(s, i, index);
    }
    for (int i = 0; i < call->count; i++) {
        if (call->arguments[i].same_as)
            s->addresses[i] = s->addresses[call->arguments[i].same_as - call->arguments];
        s->invocation.address[i] = s->addresses[i].first;
    }
}

/* An array that a solver reads and overwrites counts `passes` times. */
static double bytes_of_arrays(const staged_call *s, int passes) {
    double bytes = 0;
    for (const argument *a = s->call.arguments; a < s->call.arguments + s->call.count; a++) {
        int index = a->is.kind == ARRAY && !a->same_as && !a->is_null ? index_of(s->form, a) : -1;
        if (index < 0) continue;
        const seen_array *array = &s->form->arrays[index];
        bool is_in_place = a->is.is_written && is_solved_in_place(array, s->call.function->name);
        bytes += (double)lay_out(array).bytes * (is_in_place ? passes : 1);
    }
    return bytes;
}

void stage_call(staged_call *s, replay_form *form, const char *text) {
    *s = (staged_call){form, .invocation.call = &s->call, .copies = 1};
    if (!parse_call(text, &s->call)) give_up("%s", s->call.problem);
    open_machine(&form->measured);
    if (form->task == TIME) keep_a_pool();
    open_libraries(s);
    begin_invocation(&s->invocation);
    use_placeholders(s);
    if (!form->is_described) describe(s);
    form->measured.bytes = bytes_of_arrays(s, 2);
    double cache_bytes = gpu_attribute(CU_DEVICE_L2_BYTES);
    if (form->task == TIME)
        s->copies =
            (int)fmin(1 + floor(3 * cache_bytes / (bytes_of_arrays(s, 1) + 1)), MOST_COPIES);
    place_arrays(s);
    pass_attributes(&s->invocation);
}

void load_arrays(const staged_call *s, bool only_outputs) {
    for (const placed_array *p = s->placed; p < s->placed + MOST_SEEN_ARRAYS; p++) {
        if (!p->home || p->host.bytes == 0 || (only_outputs && !p->is_written)) continue;
        int64_t period = period_of(&p->host, s->call.function->name);
        if (p->host.is->on_host) {
            memcpy(p->home, p->host.start, (size_t)period);
            continue;
        }
        copy_memory(p->home, p->host.start, period);
        repeat_memory(p->home, period, p->host.bytes);
        repeat_memory(p->home, p->copy_pitch, s->copies * p->copy_pitch);
    }
}

void call_once(staged_call *s) {
    for (int i = 0; i < s->call.count; i++)
        if (s->addresses[i].step)
            s->invocation.address[i] = s->addresses[i].first + s->next_copy * s->addresses[i].step;
    s->next_copy = (s->next_copy + 1) % s->copies;
    require_success(&s->invocation, invoke(&s->invocation));
}

void clear_stage(staged_call *s) {
    wait_for_work();
    for (const placed_array *p = s->placed; p < s->placed + MOST_SEEN_ARRAYS; p++) {
        if (p->home && p->host.is->on_host) free(p->home);
        free(p->host.start);
    }
    for (int i = 0; i < MOST_ARGUMENTS; i++) free(s->placeholders[i]);
    end_invocation(&s->invocation);
    release_memory();
    free_call(&s->call);
}
