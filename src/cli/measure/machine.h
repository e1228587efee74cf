/* Memory and clocks on the GPU, or on the host where there is none. No BLAS takes part. */
#pragma once

#include "cli/measure/measure.h"
#include "cuda/plan/cost/profile.h"

extern bool on_gpu;
extern void *work_stream;

/* Starts CUDA on the first call. */
void open_machine(measurement *m);
double free_bytes(void);
double measured_bandwidth(void);
/* A CU_DEVICE attribute; 0 on the host. */
int gpu_attribute(int attribute);
profile_owner this_gpu(void);
/* The library would say so, but a worker's log is off. */
void warn_of_bad_profile(void);

/* Memory lasts until release_memory(). */
char *take_memory(int64_t bytes);
void release_memory(void);
/* From now on most of it comes from one allocation, which is quicker. */
void keep_a_pool(void);
void copy_memory(void *to, const void *from, int64_t bytes);
/* Writes the same `bytes` at `count` places. */
void scatter(char *to, int64_t pitch, const void *from, int64_t bytes, int64_t count);
/* Repeats the first `period` bytes until they fill `bytes`. */
void repeat_memory(char *start, int64_t period, int64_t bytes);
void wait_for_work(void);

/* Shares the range from 0 to `total` among the processors, as this many parts. */
enum { PARTS = 32 };
typedef void part_worker(void *shared, int part, int64_t first, int64_t end);
void in_parts(int64_t total, part_worker *work, void *shared);

double host_ms(void);

enum { MOST_MARKS = 128 };
/* Notes the time at which the work before it ends. */
void set_mark(int mark);
double ms_between(int mark, int later_mark);

void begin_graph(void);
void *end_graph(void);
void launch_graph(void *graph);
void destroy_graph(void *graph);

/* An empty kernel, which stands for a program's own between two calls. */
void launch_foreign_kernel(void);
