#include "cli/measure/machine.h"

#include "core/os/system.h"
#include "core/settings.h"
#include "cuda/client.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool on_gpu;
void *work_stream;
static void *cuda, *taken[64];
static cu_event events[MOST_MARKS];
static double host_marks[MOST_MARKS];
static size_t taken_count;
static struct {
    char *start;
    int64_t bytes, used;
} pool;

static void check(cu_result result, const char *name) {
    if (result == CU_OUT_OF_MEMORY) give_up("the GPU has too little free memory for this case");
    if (result != CU_SUCCESS) give_up("%s failed with CUDA error %d", name, result);
}

#define FOUND(name) ((__typeof__((client_table){0}.name))function_in(cuda, #name))
#define CUDA(name, ...) check(FOUND(name)(__VA_ARGS__), #name)

static void start_cuda(void) {
    cuda = current_settings().backend == BACKEND_CPU ? NULL : os_open_library(OS_CUDA_DRIVER);
    on_gpu = cuda && FOUND(cuInit)(0) == CU_SUCCESS;
    if (!on_gpu) return;
    cu_context context;
    CUDA(cuDevicePrimaryCtxRetain, &context, 0);
    CUDA(cuCtxSetCurrent, context);
    CUDA(cuStreamCreate, (cu_stream *)&work_stream, 0);
    for (int i = 0; i < MOST_MARKS; i++) CUDA(cuEventCreate, &events[i], 0);
}

void open_machine(measurement *m) {
    static os_once started = OS_ONCE_INIT;
    os_run_once(&started, start_cuda);
    snprintf(m->machine, sizeof m->machine, "%d processors", os_processor_count());
    if (on_gpu) CUDA(cuDeviceGetName, m->machine, (int)sizeof m->machine, 0);
    m->on_gpu = on_gpu;
    m->free_bytes = free_bytes();
}

double free_bytes(void) {
    /* Free host memory says little, since caches fill it. */
    size_t available = (size_t)(os_memory_bytes() / 2), total;
    if (on_gpu) CUDA(cuMemGetInfo_v2, &available, &total);
    return (double)available;
}

int gpu_attribute(int attribute) {
    int value = 0;
    if (on_gpu) CUDA(cuDeviceGetAttribute, &value, attribute, 0);
    return value;
}

profile_owner this_gpu(void) {
    profile_owner owner = {.capability =
                               10 * gpu_attribute(CU_DEVICE_MAJOR) + gpu_attribute(CU_DEVICE_MINOR),
                           .sms = gpu_attribute(CU_DEVICE_SM_COUNT)};
    CUDA(cuDeviceGetName, owner.name, (int)sizeof owner.name, 0);
    return owner;
}

void warn_of_bad_profile(void) {
    if (!on_gpu || current_settings().log != LOG_OFF) return;
    profile_owner owner = this_gpu();
    found_profile found = find_profile(&owner);
    if (found.problem.length)
        fprintf(stderr, "ballast: the profile %s %s, so the built-in prices are used\n",
                text_of(&found.path), text_of(&found.problem));
    text_free(&found.path);
    text_free(&found.problem);
}

void keep_a_pool(void) {
    if (!on_gpu || pool.start) return;
    pool.bytes = (int64_t)fmin(2048.0 * MIB, free_bytes() / 16);
    CUDA(cuMemAlloc_v2, (void **)&pool.start, (size_t)pool.bytes);
}

char *take_memory(int64_t bytes) {
    enum { ALIGNMENT = 256 }; /* as on a GPU */
    if (bytes < pool.bytes - pool.used) {
        char *part = pool.start + pool.used;
        pool.used += round_up(bytes, ALIGNMENT);
        return part;
    }
    void *address = NULL;
    if (on_gpu)
        CUDA(cuMemAlloc_v2, &address, (size_t)bytes);
    else if ((double)bytes <= free_bytes())
        address = malloc((size_t)bytes + ALIGNMENT);
    if (!address) give_up("the host has too little memory for this case");
    taken[taken_count++] = address;
    return (char *)address + -(uintptr_t)address % ALIGNMENT;
}

void release_memory(void) {
    pool.used = 0;
    while (taken_count > 0)
        if (on_gpu)
            CUDA(cuMemFree_v2, taken[--taken_count]);
        else
            free(taken[--taken_count]);
}

void copy_memory(void *to, const void *from, int64_t bytes) {
    if (on_gpu)
        CUDA(cuMemcpyAsync, to, from, (size_t)bytes, work_stream);
    else
        memcpy(to, from, (size_t)bytes);
}

void scatter(char *to, int64_t pitch, const void *from, int64_t bytes, int64_t count) {
    for (int64_t i = 0; i < count; i++) copy_memory(to + i * pitch, i ? to : from, bytes);
}

void repeat_memory(char *start, int64_t period, int64_t bytes) {
    for (int64_t done = period; done > 0 && done < bytes; done *= 2)
        copy_memory(start + done, start, smaller(done, bytes - done));
}

void wait_for_work(void) {
    if (on_gpu) CUDA(cuStreamSynchronize, work_stream);
}

double host_ms(void) { return 1e3 * os_seconds(); }

void set_mark(int mark) {
    if (on_gpu) CUDA(cuEventRecord, events[mark], work_stream);
    host_marks[mark] = host_ms();
}

double ms_between(int mark, int later_mark) {
    float ms = (float)(host_marks[later_mark] - host_marks[mark]);
    if (on_gpu) CUDA(cuEventElapsedTime, &ms, events[mark], events[later_mark]);
    return ms;
}

typedef struct {
    int64_t total;
    part_worker *work;
    void *shared;
    atomic_int next;
} parted_job;

static void *take_parts(void *argument) {
    parted_job *job = argument;
    for (int part; (part = job->next++) < PARTS;)
        job->work(job->shared, part, job->total * part / PARTS, job->total * (part + 1) / PARTS);
    return NULL;
}

void in_parts(int64_t total, part_worker *work, void *shared) {
    os_run_together((int)smaller(os_processor_count(), PARTS), take_parts,
                    &(parted_job){total, work, shared, 0});
}

static void read_part(void *memory, int part, int64_t first, int64_t end) {
    if (memchr((char *)memory + first, 1, (size_t)(end - first)))
        give_up("part %d of the memory has changed", part);
}

/* A GPU copies; the host reads, on all its processors. */
double measured_bandwidth(void) {
    int64_t bytes = round_up((int64_t)fmin(1024.0 * MIB, free_bytes() / 16), 2 * MIB);
    char *memory = take_memory(bytes);
    if (!on_gpu) memset(memory, 2, (size_t)bytes);
    double best = INFINITY;
    for (int round = 0; round < 5; round++) {
        set_mark(0);
        if (on_gpu)
            copy_memory(memory, memory + bytes / 2, bytes / 2);
        else
            in_parts(bytes, read_part, memory);
        set_mark(1);
        wait_for_work();
        best = fmin(best, ms_between(0, 1));
    }
    release_memory();
    return 1e3 * (double)bytes / best;
}

void begin_graph(void) {
    if (!on_gpu) give_up("only a GPU can capture a graph");
    CUDA(cuStreamBeginCapture_v2, work_stream, 0);
}

void *end_graph(void) {
    cu_graph graph, executable;
    CUDA(cuStreamEndCapture, work_stream, &graph);
    CUDA(cuGraphInstantiateWithFlags, &executable, graph, 0ULL);
    CUDA(cuGraphDestroy, graph);
    return executable;
}

void launch_graph(void *graph) { CUDA(cuGraphLaunch, graph, work_stream); }
void destroy_graph(void *graph) { CUDA(cuGraphExecDestroy, graph); }

void launch_foreign_kernel(void) {
    static const char ptx[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                              ".visible .entry foreign_f32() { ret; }\n";
    static cu_function function;
    static __typeof__((client_table){0}.cuLaunchKernelEx) launch;
    if (!function) {
        cu_library library;
        cu_kernel kernel;
        CUDA(cuLibraryLoadData, &library, ptx, NULL, NULL, 0, NULL, NULL, 0);
        CUDA(cuLibraryGetKernel, &kernel, library, "foreign_f32");
        CUDA(cuKernelGetFunction, &function, kernel);
        launch = FOUND(cuLaunchKernelEx);
    }
    cu_launch shape = {.grid = {1, 1, 1}, .block = {32, 1, 1}, .stream = work_stream};
    check(launch(&shape, function, NULL, NULL), "cuLaunchKernelEx");
}
