/* What a kernel that is compiled for the host asks of the simulator. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Multiply-adds. */
typedef struct {
    int64_t fp32, fp64, tensor;
} sim_arithmetic;

/* What a module exports under each kernel's name. */
typedef struct {
    void (*run_thread)(const void *params, const void *work);
    sim_arithmetic (*take_counts)(void);
    size_t params_size;
    unsigned most_threads;
} sim_kernel;

typedef struct {
    unsigned x, y, z;
} sim_index;

typedef struct {
    sim_index thread, block, threads, blocks;
    char *shared;
} sim_position;

/* Of the thread that is running. */
extern sim_position sim_here;

/* Counts an access to global memory, or ends the launch with the error that hardware gives. */
void sim_access(const void *address, size_t bytes, size_t alignment, bool writes);
void sim_count_conversion(void);

/* Waits for the block, and returns how many of its threads voted. */
int sim_barrier(int vote, int source_line);

typedef struct {
    unsigned char bytes[64];
} sim_offer;

/* Waits for the warp, and returns each lane's offer; NaN for a lane that has ended. They stay
 * valid until the caller's next exchange. */
const sim_offer *sim_exchange(unsigned lanes, const void *offer, size_t bytes);

/* Zeros follow the bytes that are `present`. */
void sim_start_copy(void *shared, const void *global, size_t bytes, size_t present);
void sim_commit_copies(void);
void sim_land_copies(int pending_groups);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
