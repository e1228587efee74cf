/* A program may capture a call again to update an executable graph, as XLA does whenever its
 * buffers move. The driver allows that only if the launches keep their number. So while a graph
 * holds a call, later captures of that call are planned for the same scratch, however full the
 * arenas are. */
#include "cuda/scratch/stores.h"

#include <stdlib.h>

typedef struct precedent {
    uint64_t call;
    int64_t limit;
    graph_ties ties;
    struct precedent *next;
} precedent;

static precedent *precedents;

/* Forgets those that it passes, if their graphs are gone. */
static precedent *find(uint64_t call) {
    for (precedent **link = &precedents; *link;) {
        precedent *p = *link;
        if (p->ties.graphs == 0) {
            *link = p->next;
            free(p);
        } else if (p->call == call) {
            return p;
        } else {
            link = &p->next;
        }
    }
    return NULL;
}

int64_t earlier_limit(uint64_t call) {
    os_acquire(&scratch_lock);
    const precedent *p = find(call);
    int64_t limit = p ? p->limit : 0;
    os_release(&scratch_lock);
    return limit;
}

static precedent *find_or_add(uint64_t call, int64_t limit) {
    precedent *p = find(call);
    if (p) return p;
    p = malloc(sizeof *p);
    if (!p) return NULL;
    *p = (precedent){call, limit, .next = precedents};
    return precedents = p;
}

void remember_limit(const gpu_run *run, uint64_t call, int64_t limit) {
    open_capture capture;
    if (find_capture(run, &capture) != CU_SUCCESS) return;
    os_acquire(&scratch_lock);
    precedent *p = find_or_add(call, limit);
    if (p) tie_to_graph(&p->ties, capture);
    os_release(&scratch_lock);
}
