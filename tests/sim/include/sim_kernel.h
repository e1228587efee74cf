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
    int64_t fp32, fp64, tensor, tensor_f64;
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
    int rank; /* in its cluster */
} sim_position;

/* Of the thread that is running. */
extern sim_position sim_here;

/* Counts an access to global memory, or ends the launch with the error that hardware gives. */
void sim_access(const void *address, size_t bytes, size_t alignment, bool writes);
void sim_needs_capability(int capability);
void sim_count_conversion(void);
void sim_count_ticket(void);
void sim_await_prior_grids(void);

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

/* The rest is Hopper's. An address is an offset into the block's shared memory, or one that
 * sim_cluster_address() has mapped to another block's. */

void sim_named_barrier(int id, int threads, bool waits);
void sim_cluster_arrive(void);
void sim_cluster_wait(void);
uint32_t sim_cluster_address(uint32_t address, int rank);
void *sim_cluster_memory(uint32_t address, size_t bytes);

void sim_mbarrier_init(uint32_t address, int arrivals);
/* Positive bytes are expected, and negative ones have come. */
void sim_mbarrier_update(uint32_t address, int arrivals, int bytes);
void sim_mbarrier_wait(uint32_t address, int parity);

/* `ranks` has a bit for each block that receives it. */
void sim_tma_load(uint32_t shared, const void *map, const int at[3], uint32_t barrier,
                  unsigned ranks);
void sim_tma_store(const void *map, const int at[3], uint32_t shared);
void sim_tma_commit_stores(void);
void sim_tma_wait_for_stores(void);

typedef enum { SIM_F16, SIM_BF16, SIM_TF32, SIM_S8, SIM_E4M3, SIM_E5M2 } sim_format;

typedef struct {
    uint64_t descriptor; /* 0 for an A in registers */
    sim_format format;
    bool mn_major;
} sim_wgmma_operand;

typedef struct {
    sim_wgmma_operand a, b;
    int cols;
    bool accumulates;
} sim_wgmma;

void sim_wgmma_start(const sim_wgmma *instruction, void *accumulators, const uint32_t a_words[4]);
void sim_wgmma_commit(void);
void sim_wgmma_wait(int pending_groups);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
