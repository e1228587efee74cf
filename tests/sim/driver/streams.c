/* Streams, capture and graphs. Work runs when it is submitted, unless it is being captured. */
#include "internal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { NOT_CAPTURING, CAPTURING, INVALIDATED };

struct cu_user_object {
    void *data;
    void (*destroy)(void *);
    cu_user_object next; /* of the graph that holds its one reference */
};

struct cu_graph {
    task *first, **end;
    int references; /* an executable graph or a clone is one more */
    int executables;
    cu_user_object objects;
    /* While it is recorded: */
    unsigned long long capture_id;
    const void *latest_node;
    cu_graph next_capture;
    cu_stream stream;
    int mode;
    pthread_t thread;
    bool invalidated;
};

struct cu_stream {
    unsigned long long context_id; /* 0 for a thread's own stream */
    bool non_blocking;
    cu_graph capture;
    unsigned long long id;
    cu_context context;
};

static cu_graph captures;
static unsigned long long last_number = 1; /* the legacy stream's id */
stream_position running_position;
static _Thread_local struct cu_stream thread_stream;
static _Thread_local int thread_mode = CU_CAPTURE_MODE_GLOBAL;

static bool is_legacy(cu_stream stream) { return !stream || stream == CU_STREAM_LEGACY; }

static cu_stream record_of(cu_stream stream) {
    return stream == CU_STREAM_PER_THREAD ? &thread_stream : stream;
}

stream_position next_position(cu_stream stream) {
    if (is_legacy(stream)) return (stream_position){1, ++last_number};
    stream = record_of(stream);
    if (!stream->id) stream->id = ++last_number;
    return (stream_position){stream->id, ++last_number};
}

static cu_result break_capture(cu_graph capture, cu_result error, const char *act) {
    capture->invalidated = true;
    return refuse(error, "%s is illegal during this capture", act);
}

/* A capture that the legacy stream would have to wait for. */
static cu_graph blocking_capture(void) {
    cu_graph capture = captures;
    while (capture && capture->stream->non_blocking) capture = capture->next_capture;
    return capture;
}

cu_result unsafe_under_capture(const char *act) {
    if (thread_mode == CU_CAPTURE_MODE_RELAXED) return CU_SUCCESS;
    for (cu_graph capture = captures; capture; capture = capture->next_capture)
        if (pthread_equal(capture->thread, pthread_self())
                ? capture->mode != CU_CAPTURE_MODE_RELAXED
                : capture->mode == CU_CAPTURE_MODE_GLOBAL && thread_mode == CU_CAPTURE_MODE_GLOBAL)
            return break_capture(capture, CU_CAPTURE_UNSUPPORTED, act);
    return CU_SUCCESS;
}

cu_result open_stream(cu_stream stream, cu_graph *capture) {
    *capture = NULL;
    if (is_legacy(stream)) {
        cu_graph blocker = blocking_capture();
        return blocker ? break_capture(blocker, CU_CAPTURE_IMPLICIT, "using the legacy stream")
                       : CU_SUCCESS;
    }
    stream = record_of(stream);
    if (stream->context_id && stream->context_id != current->id)
        return refuse(CU_INVALID_HANDLE, "the stream belongs to another context");
    *capture = stream->capture;
    return *capture && (*capture)->invalidated ? CU_CAPTURE_INVALIDATED : CU_SUCCESS;
}

cu_result submit(cu_stream stream, const task *work) {
    cu_graph capture;
    TRY(open_stream(stream, &capture));
    if (capture) {
        task *node = *capture->end = memcpy(zeroed(work->size), work, work->size);
        node->next = NULL;
        capture->end = &node->next;
        capture->latest_node = node;
    } else if (!current->sticky) {
        running_position = next_position(stream);
        work->run(work);
    }
    return CU_SUCCESS;
}

typedef struct {
    task task;
    void (*function)(void *);
    void *data;
} host_task;

static void run_on_host(const task *work) {
    const host_task *host = (const host_task *)work;
    host->function(host->data);
}

cu_result cuLaunchHostFunc(cu_stream stream, void (*function)(void *), void *data) {
    ENTER(NEEDS_CONTEXT);
    host_task host = {{run_on_host, sizeof host, NULL}, function, data};
    return submit(stream, &host.task);
}

cu_result cuStreamCreate(cu_stream *stream, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    *stream = zeroed(sizeof **stream);
    **stream = (struct cu_stream){current->id, flags & CU_STREAM_NON_BLOCKING, .context = current};
    return CU_SUCCESS;
}

cu_result cuStreamGetId(cu_stream stream, unsigned long long *id) {
    ENTER(NEEDS_CONTEXT);
    cu_graph capture = is_legacy(stream) ? NULL : record_of(stream)->capture;
    if (capture)
        return break_capture(capture, CU_CAPTURE_UNSUPPORTED, "asking for its stream's id");
    *id = next_position(stream).stream_id;
    return CU_SUCCESS;
}

cu_result cuStreamGetCtx(cu_stream stream, cu_context *context) {
    ENTER(NEEDS_INIT);
    *context = is_legacy(stream) || stream == CU_STREAM_PER_THREAD ? current : stream->context;
    return *context ? CU_SUCCESS : CU_INVALID_CONTEXT;
}

cu_result cuStreamDestroy_v2(cu_stream stream) {
    ENTER(NEEDS_INIT);
    if (is_legacy(stream) || stream == CU_STREAM_PER_THREAD) return CU_INVALID_HANDLE;
    if (stream->capture) return CU_ILLEGAL_STATE;
    free(stream);
    return CU_SUCCESS;
}

static cu_result look_at_progress(cu_stream stream, const char *act) {
    cu_graph capture;
    TRY(open_stream(stream, &capture));
    if (capture) return break_capture(capture, CU_CAPTURE_UNSUPPORTED, act);
    return unsafe_under_capture(act);
}

cu_result cuStreamQuery(cu_stream stream) {
    ENTER(NEEDS_CONTEXT);
    sim_seen.flushes++;
    return look_at_progress(stream, "querying a stream");
}

cu_result cuStreamSynchronize(cu_stream stream) {
    ENTER(NEEDS_CONTEXT);
    host_waits_for(next_position(stream));
    return look_at_progress(stream, "waiting for a stream");
}

cu_result cuCtxSynchronize(void) {
    ENTER(NEEDS_CONTEXT);
    host_waits_for(EVERY_STREAM);
    if (captures) return break_capture(captures, CU_CAPTURE_UNSUPPORTED, "waiting for the context");
    return CU_SUCCESS;
}

cu_result cuThreadExchangeStreamCaptureMode(int *mode) {
    ENTER(NEEDS_INIT);
    int previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return CU_SUCCESS;
}

cu_result cuStreamIsCapturing(cu_stream stream, int *state) {
    ENTER(NEEDS_CONTEXT);
    if (is_legacy(stream) && blocking_capture()) return CU_CAPTURE_IMPLICIT;
    cu_graph capture = is_legacy(stream) ? NULL : record_of(stream)->capture;
    *state = !capture ? NOT_CAPTURING : capture->invalidated ? INVALIDATED : CAPTURING;
    return CU_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the driver's signature */
cu_result cuStreamGetCaptureInfo_v2(cu_stream stream, int *state, unsigned long long *id,
                                    cu_graph *graph, const void ***latest_nodes, size_t *count) {
    ENTER(NEEDS_CONTEXT);
    TRY(open_stream(stream, graph));
    *state = *graph ? CAPTURING : NOT_CAPTURING;
    if (!*graph) return CU_SUCCESS;
    *id = (*graph)->capture_id;
    if (latest_nodes) *latest_nodes = &(*graph)->latest_node;
    if (count) *count = (*graph)->latest_node != NULL;
    return CU_SUCCESS;
}

cu_result cuUserObjectCreate(cu_user_object *object, void *data, void (*destroy)(void *),
                             unsigned references, unsigned flags) {
    ENTER(NEEDS_INIT);
    if (references != 1 || flags != CU_USER_OBJECT_NO_DESTRUCTOR_SYNC) return CU_INVALID_VALUE;
    *object = zeroed(sizeof **object);
    **object = (struct cu_user_object){data, destroy, NULL};
    return CU_SUCCESS;
}

static void destroy_objects(cu_user_object first) {
    for (cu_user_object object = first, next; object; object = next) {
        next = object->next;
        object->destroy(object->data);
        free(object);
    }
}

cu_result cuUserObjectRelease(cu_user_object object, unsigned references) {
    ENTER(NEEDS_INIT);
    if (references != 1) return CU_INVALID_VALUE;
    destroy_objects(object);
    return CU_SUCCESS;
}

cu_result cuGraphRetainUserObject(cu_graph graph, cu_user_object object, unsigned references,
                                  unsigned flags) {
    ENTER(NEEDS_INIT);
    if (references != 1 || flags != CU_GRAPH_USER_OBJECT_MOVE) return CU_INVALID_VALUE;
    object->next = graph->objects;
    graph->objects = object;
    return CU_SUCCESS;
}

cu_result cuStreamBeginCapture_v2(cu_stream stream, int mode) {
    ENTER(NEEDS_CONTEXT);
    if (is_legacy(stream)) return CU_CAPTURE_UNSUPPORTED;
    stream = record_of(stream);
    if (stream->capture) return CU_ILLEGAL_STATE;
    cu_graph graph = zeroed(sizeof *graph);
    *graph = (struct cu_graph){.end = &graph->first,
                               .references = 1,
                               .capture_id = ++last_number,
                               .next_capture = captures,
                               .stream = stream,
                               .mode = mode,
                               .thread = pthread_self()};
    captures = stream->capture = graph;
    return CU_SUCCESS;
}

static cu_result drop_reference(cu_graph graph) {
    if (!graph) return CU_INVALID_VALUE;
    if (--graph->references > 0) return CU_SUCCESS;
    for (task *node = graph->first, *next; node; node = next) {
        next = node->next;
        free(node);
    }
    release_memory_of(NULL, graph);
    destroy_objects(graph->objects);
    free(graph);
    return CU_SUCCESS;
}

cu_result cuStreamEndCapture(cu_stream stream, cu_graph *result) {
    ENTER(NEEDS_INIT);
    cu_graph graph = is_legacy(stream) ? NULL : record_of(stream)->capture, *link = &captures;
    if (!graph) return CU_ILLEGAL_STATE;
    while (*link != graph) link = &(*link)->next_capture;
    *link = graph->next_capture;
    graph->stream->capture = NULL;
    *result = graph->invalidated ? NULL : graph;
    if (*result) return CU_SUCCESS;
    drop_reference(graph);
    return CU_CAPTURE_INVALIDATED;
}

cu_result cuGraphInstantiateWithFlags(cu_graph *executable, cu_graph graph,
                                      unsigned long long flags) {
    (void)flags;
    ENTER(NEEDS_CONTEXT);
    if (!graph) return CU_INVALID_VALUE;
    graph->references++;
    graph->executables++;
    *executable = graph;
    return CU_SUCCESS;
}

cu_result cuGraphClone(cu_graph *clone, cu_graph graph) {
    ENTER(NEEDS_INIT);
    for (const allocation *a = allocations; a; a = a->next)
        if (a->graph == graph)
            return refuse(CU_NOT_SUPPORTED, "a graph with an allocation node cannot be cloned");
    graph->references++;
    *clone = graph;
    return CU_SUCCESS;
}

cu_result cuGraphLaunch(cu_graph graph, cu_stream stream) {
    ENTER(NEEDS_CONTEXT);
    if (!graph->executables) return refuse(CU_INVALID_VALUE, "the graph is not instantiated");
    for (const task *node = graph->first; node; node = node->next) TRY(submit(stream, node));
    return CU_SUCCESS;
}

cu_result cuGraphExecDestroy(cu_graph graph) {
    ENTER(NEEDS_INIT);
    if (!graph || !graph->executables) return CU_INVALID_VALUE;
    graph->executables--;
    return drop_reference(graph);
}

cu_result cuGraphDestroy(cu_graph graph) {
    ENTER(NEEDS_INIT);
    return drop_reference(graph);
}
