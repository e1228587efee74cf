/* The tiled back end: it cuts a product or a solve into tiles, and runs those on the CUDA back end.
 *
 * Each GPU has a few lanes. A lane is a host thread with a stream and a pinned buffer, and does one
 * thing at a time to its end. Copies overlap arithmetic because lanes overlap each other, so no
 * order depends on events. The lanes of a GPU share the tiles that it holds. */
#pragma once

#include "core/backend.h"
#include "core/log.h"
#include "core/watch/inspection.h"
#include "cuda/device.h"

enum { MOST_GPUS = 64, LANES = 4, TILES_PER_LANE = 3, MOST_SLOTS = 512 };
#define STAGING_BYTES (8 * MIB)

/* Room for one tile. */
typedef struct {
    matrix source; /* by columns, as lying_by_columns() gives it; no address for an output */
    int users;
    int64_t last_use;
    os_lock loading; /* held by the first user until the tile has arrived */
    bool is_loaded;
} slot;

typedef struct lane {
    struct xt_gpu *gpu;
    cu_stream stream;
    char *staging;
    call call; /* on the GPU's own handle */
    inspection seen;
    char failure[LONGEST_LINE];
} lane;

typedef struct xt_gpu {
    cu_device ordinal;
    handle *handle;
    lane lanes[LANES];

    char *arena; /* the slots' memory, during a call */
    int64_t slot_bytes, uses;
    int slot_count;
    os_lock lock; /* guards the slots' sources and users */
    slot slots[MOST_SLOTS];
} xt_gpu;

/* With no GPU, `handle` is on the CPU back end, and the rest only reads back. */
typedef struct {
    handle handle;
    os_lock busy; /* for the length of a call; guards all below */
    int gpu_count;
    xt_gpu *gpus;
    int block; /* 0 until it is set */
    bool pins;
    struct {
        void *gemm;
        float ratio;
    } cpu[C64 + 1];
    int64_t side; /* of this call's tiles, once its memory is there */
} xt_handle;

static inline xt_handle *xt_of(const call *call) { return (xt_handle *)call->from.handle; }

extern const backend tiled_backend;

static inline bool is_first_mention(const int *ordinals, int index) {
    for (int i = 0; i < index; i++)
        if (ordinals[i] == ordinals[index]) return false;
    return true;
}

/* gpus.c */

/* Replaces the handle's GPUs, or fails the call and leaves them. */
void select_gpus(call *call, xt_handle *xt, int count, const int *ordinals);
void close_gpus(xt_handle *xt);
int64_t free_bytes_of(call *call, const xt_gpu *gpu);
/* Gets the streams and buffers of its first `lanes`, which stay, and an arena, which does not. */
void equip_gpu(call *call, xt_gpu *gpu, int lanes, int slots, int64_t slot_bytes);
void release_arena(call *call, xt_gpu *gpu);

/* tiles.c */

/* A view of a slot. */
typedef struct {
    matrix view;
    slot *slot;
} tile;

/* The bytes of a slot for a tile of that many elements. */
int64_t slot_bytes_for(element_type type, int64_t elements);
/* A block of an operand, from the slots if it is there. */
tile input_tile(lane *lane, matrix part);
tile output_tile(lane *lane, matrix part, bool is_read);
void store_tile(lane *lane, tile t, matrix part);
/* Only after the lane's stream has finished with it. */
void release_tile(lane *lane, tile t);
void forget_tiles(xt_gpu *gpu);

/* transfers.c */

/* Copies the stored entries of `home`, whose columns are runs, to or from a slot, and waits. */
void move_tile(lane *lane, const matrix *home, char *in_slot, int64_t leading, bool to_home);

/* schedule.c */

/* With `solves`, C = beta inv(A) C instead. */
void run_in_tiles(call *call, product_op op, bool solves);

/* cpu_share.c */

/* Takes the share that the program has asked for out of a gemm. It is empty if there is none. */
product_op take_cpu_share(call *call, product_op *op);
void run_cpu_share(const xt_handle *xt, const product_op *share);
