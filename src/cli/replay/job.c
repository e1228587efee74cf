/* Runs one logged call in a worker, on generated data. */
#include "cli/measure/machine.h"
#include "cli/replay/data.h"
#include "cli/replay/form.h"
#include "cli/replay/invoke.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    host_array host;
    char *home; /* where the call finds it */
    bool is_written;
} placed_array;

typedef struct {
    replay_form *form;
    invocation invocation;
    char *placeholders[MOST_ARGUMENTS];
    placed_array placed[MOST_SEEN_ARRAYS];
} replay;

/* cuBLASLt lies beside cuBLAS. */
static void open_libraries(replay *r) {
    const replay_form *form = r->form;
    invocation *v = &r->invocation;
    v->cublas = !form->of_peer       ? open_ballast()
                : form->peer_file[0] ? library_named(form->peer_file, NULL)
                                     : open_nvidia_cublas();
    name_file(v->cublas, "cublasCreate_v2", &r->form->measured);
    if (!strstr(v->call->function->name, "cublasLt")) return;
    const char *file = form->measured.library, *end = file;
    while (strstr(end, "cublas")) end = strstr(end, "cublas") + strlen("cublas");
    text name = {0};
    text_add(&name, "%.*sLt%s", (int)(end - file), file, end);
    v->lt = library_named(text_of(&name), NULL);
    text_free(&name);
}

/* Until an array is described it is some host memory, whose bytes are not 0 or 1 in any type. */
static void use_placeholders(replay *r) {
    const logged_call *call = r->invocation.call;
    size_t longest_list = 0;
    for (int i = 0; i < call->count; i++)
        if (call->arguments[i].is.kind == INTEGERS && call->arguments[i].text)
            longest_list = strlen(call->arguments[i].text);
    size_t bytes = (longest_list + 8) * sizeof(number);
    for (int i = 0; i < call->count; i++)
        if (call->arguments[i].is.kind == ARRAY)
            r->invocation.address[i] = r->placeholders[i] = memset(zeroed(bytes), 0x3C, bytes);
}

static int invoke_inspected(const replay *r, inspection *seen) {
    void (*inspect)(inspection *) = function_in(r->invocation.cublas, "ballast_inspect_calls");
    inspect(seen);
    int status = invoke(&r->invocation);
    inspect(NULL);
    return status;
}

static void describe(replay *r) {
    inspection seen = {.describes_only = true};
    invoke_inspected(r, &seen);
    r->form->array_count = seen.array_count;
    for (int i = 0; i < seen.array_count; i++) {
        r->form->arrays[i] = seen.arrays[i];
        r->form->arrays[i].on_host |= is_xt(&r->invocation);
    }
}

/* -1 if the call does not describe it. */
static int index_of(const replay_form *form, const argument *a) {
    for (int i = 0; i < form->array_count; i++)
        if (strcmp(form->arrays[i].name, a->is.name) == 0) return i;
    return -1;
}

static void *pointer_table(const placed_array *p) {
    int64_t count = larger(0, p->host.is->batch), bytes = count * (int64_t)sizeof(char *);
    char *table = take_memory(bytes + 1), **entries = (char **)zeroed((size_t)bytes);
    for (int64_t i = 0; i < count; i++) entries[i] = p->home + i * p->host.pitch;
    copy_memory(table, (const void *)entries, bytes);
    wait_for_work();
    free((void *)entries);
    return table;
}

/* An array that others are the same as must hold the largest of them. */
static host_array shared_layout(replay *r, const argument *a, int index) {
    const logged_call *call = r->invocation.call;
    host_array h = lay_out(&r->form->arrays[index]);
    for (const argument *other = call->arguments; other < call->arguments + call->count; other++) {
        if (other->same_as != a || index_of(r->form, other) < 0) continue;
        host_array theirs = lay_out(&r->form->arrays[index_of(r->form, other)]);
        if (theirs.is->view.indirect != h.is->view.indirect)
            give_up("%s is %s, but only one holds pointers", other->is.name, a->is.name);
        r->placed[index].is_written |= other->is.is_written;
        int64_t after = larger(h.bytes - h.before, theirs.bytes - theirs.before);
        h.before = larger(h.before, theirs.before);
        h.bytes = h.before + after;
        if (h.is->view.indirect) h.pitch = larger(h.pitch, theirs.pitch);
    }
    return h;
}

static void *place(replay *r, const argument *a, int index) {
    placed_array *p = &r->placed[index];
    p->is_written = a->is.is_written;
    p->host = shared_layout(r, a, index);
    const seen_array *is = p->host.is;
    int64_t shift = is->view.indirect ? 0 : a->integer, room = p->host.bytes + shift + 1;
    p->home = is->on_host ? zeroed((size_t)room) : take_memory(room) + shift;
    p->host.start = zeroed((size_t)room);
    generate(&p->host, r->invocation.call->function->name, a->attribute ? NULL : a->text);
    return is->view.indirect ? pointer_table(p) : p->home + p->host.before;
}

static void place_arrays(replay *r) {
    const logged_call *call = r->invocation.call;
    void **address = r->invocation.address;
    for (int i = 0; i < call->count; i++) {
        const argument *a = &call->arguments[i];
        int index = a->is.kind == ARRAY && !a->same_as ? index_of(r->form, a) : -1;
        if (a->is_null || index >= 0) address[i] = a->is_null ? NULL : place(r, a, index);
    }
    for (int i = 0; i < call->count; i++)
        if (call->arguments[i].same_as)
            address[i] = address[call->arguments[i].same_as - call->arguments];
}

static void move(const placed_array *p, void *to, const void *from) {
    if (p->host.is->on_host)
        memcpy(to, from, (size_t)p->host.bytes);
    else if (p->host.bytes > 0)
        copy_memory(to, from, p->host.bytes);
}

static void load_arrays(const replay *r, bool only_outputs) {
    for (const placed_array *p = r->placed; p < r->placed + MOST_SEEN_ARRAYS; p++)
        if (p->home && (p->is_written || !only_outputs)) move(p, p->home, p->host.start);
}

static void time_calls(replay *r) {
    enum { MOST_CALLS = 15, ENOUGH_MS = 150 };
    double times[MOST_CALLS], start = host_ms();
    int count = 0;
    do {
        load_arrays(r, true);
        set_mark(0);
        require_success(&r->invocation, invoke(&r->invocation));
        set_mark(1);
        wait_for_work();
        times[count++] = ms_between(0, 1);
    } while (count < MOST_CALLS && host_ms() - start < ENOUGH_MS);
    r->form->measured.ms = median_of(times, count);
    load_arrays(r, true);
    begin_trace();
    require_success(&r->invocation, invoke(&r->invocation));
    wait_for_work();
    r->form->measured.trace = end_trace();
}

static void sample_and_free(replay *r) {
    r->form->measured.bytes = 0;
    for (int i = 0; i < MOST_SEEN_ARRAYS; i++) {
        const placed_array *p = &r->placed[i];
        if (!p->home) continue;
        r->form->measured.bytes += (double)p->host.bytes;
        if (p->is_written) {
            move(p, p->host.start, p->home);
            wait_for_work();
            take_samples(&p->host, r->form->samples[i], SAMPLES);
        }
        if (p->host.is->on_host) free(p->home);
        free(p->host.start);
    }
    for (int i = 0; i < MOST_ARGUMENTS; i++) free(r->placeholders[i]);
}

void replay_job(void *form, const char *text) {
    logged_call call;
    if (!parse_call(text, &call)) give_up("%s", call.problem);
    replay r = {form, .invocation.call = &call};
    open_machine(&r.form->measured);
    open_libraries(&r);
    begin_invocation(&r.invocation);
    use_placeholders(&r);
    bool checks = r.form->task == DESCRIBE_AND_CHECK;
    if (checks) describe(&r);
    place_arrays(&r);
    load_arrays(&r, false);

    inspection seen = {0};
    require_success(&r.invocation, checks ? invoke_inspected(&r, &seen) : invoke(&r.invocation));
    wait_for_work();
    if (checks) {
        r.form->probes = seen.probes;
        r.form->worked = seen.worked;
    }
    if (r.form->task == TIME) time_calls(&r);
    sample_and_free(&r);
    end_invocation(&r.invocation);
    release_memory();
    free_call(&call);
}
