#pragma once

#include "gemm/common/epilogue.h"
#include "gemm/common/head_start.h"
#include "gemm/common/tensor_kind.h"
#include "gemm/common/tile_scheduler.h"

enum {
    WARPGROUP = 4 * WARP,
    WGMMA_THREADS = 3 * WARPGROUP,
    WGMMA_ROWS = 64,     /* of one instruction */
    STAGE_K_BYTES = 128, /* the span of TMA's widest swizzle */
    MOST_STAGES = 32,
    MAILBOXES = 16, /* for the tickets that a producer has drawn, and a consumer not yet read */
    BARRIER_BYTES = 1024,         /* they come first, and keep the swizzle's period */
    HELPER_THREADS = 3 * WARP,    /* the producer's other warps */
    MOST_LIGHT_ACCUMULATORS = 64, /* more need the registers of a whole producer warpgroup */
    STORED_PIECE_ENTRIES = WGMMA_ROWS * PIECE_COLS,
    FEWEST_STORED_COLS = 16,
    MOST_SLOTS = WARPGROUP / WARP, /* for results on their way out: a warp sends each */
    /* A stage's barriers take longer than a narrower tile's arithmetic, so those tiles can have
     * "deep" stages, of two slabs of STAGE_K_BYTES. */
    MOST_DEEP_COLS = 80
};

/* A consumer warpgroup's tile, and the most consumers: TILE(module, rows, cols, consumers). */
#define WGMMA_NARROW_TILES(TILE)   \
    TILE(wgmma_narrow, 64, 8, 2)   \
    TILE(wgmma_narrow, 64, 16, 2)  \
    TILE(wgmma_narrow, 64, 32, 2)  \
    TILE(wgmma_narrow, 64, 48, 2)  \
    TILE(wgmma_narrow, 64, 64, 2)  \
    TILE(wgmma_narrow, 64, 80, 2)  \
    TILE(wgmma_narrow, 64, 96, 2)  \
    TILE(wgmma_narrow, 64, 112, 2) \
    TILE(wgmma_narrow, 64, 128, 2)
#define WGMMA_WIDE_TILES(TILE)   \
    TILE(wgmma_wide, 64, 144, 2) \
    TILE(wgmma_wide, 64, 160, 2) \
    TILE(wgmma_wide, 64, 176, 2) \
    TILE(wgmma_wide, 64, 192, 2) \
    TILE(wgmma_wide, 64, 208, 2) \
    TILE(wgmma_wide, 64, 224, 2) \
    TILE(wgmma_wide, 64, 256, 2)
#define WGMMA_TALL_TILES(TILE)    \
    TILE(wgmma_tall, 128, 128, 2) \
    TILE(wgmma_tall, 128, 144, 2) \
    TILE(wgmma_tall, 128, 160, 2)
#define WGMMA_TRIO_TILES(TILE) TILE(wgmma_trio, 64, 192, 3)

/* An MN-major tile is a row of boxes, each one swizzle span wide. */
#define MN_MAJOR_BOX_LINES(lines, element_bytes) \
    ((element_bytes) == 4 ? 32 : (lines) <= 16 ? 16 : ((lines) + 31) / 32 % 2 ? 32 : 64)
/* The columns in a box of the TMA store. */
#define STORED_BOX_COLS(cols) ((cols) % PIECE_COLS ? FEWEST_STORED_COLS : PIECE_COLS)

/* Block scales for squares cost almost nothing in these tiles, whose columns share them in runs. */
#define HAS_SQUARES_LOOP(cols) ((cols) >= 96 && (cols) % 32 == 0)
#define COLS_OF_ONE_SCALE(cols) ((cols) & -(cols))

/* cuBLAS refuses E5M2 by E5M2, so few programs ask for it, and only some tiles have its loops. */
#define HAS_E5M2_LOOPS(cols) (((cols) & ((cols) - 1)) == 0)

/* How TMA fills an operand's part of a stage. If two blocks of a cluster share the operand, each
 * loads half of every box for both. */
typedef struct {
    int offset;
    int boxes, box_bytes, box_lines;
    int half_bytes, half_runs;  /* from the first block's half to the second's */
    int inner_step, outer_step; /* from one stage's coordinates to the next's */
    int lines;                  /* of the operand */
    /* TMA loads faster than it makes zeros, so a box that would overhang the last line has a
     * shorter twin. `edge_line` is where that starts, or -1; it leaves the stage's other lines as
     * they are. */
    int edge_line, edge_savings;
    bool mn_major;
    bool is_batch; /* or else one matrix serves every entry */
    /* If not 0, the map has 2^stack_shift lines to an entry, and one load brings all the boxes. */
    uint8_t stack_shift;
    bool is_streamed; /* nothing needs it again, so L2 may drop it first */
} tma_feed;

/* A work item is a cluster's tile. Its blocks stand in rows and columns, which share operands, and
 * in layers, which split k. */
typedef struct {
    tile_schedule schedule;
    fast_divisor cluster;
    int cluster_rows, cluster_cols, layers; /* rows and columns are 1 or 2 */
    int tile_rows, tile_cols;               /* of a block */
    int stages, stage_bytes, loaded_bytes, stage_k;
    int second_slab; /* its place in a deep stage; else 0 */
    int tile_stages; /* those past the end of k are zeros */
    int c_stages;    /* that follow them, with the tile of C */
    int consumers;
    int waiting_producers;   /* for a stage to be released; none, if each is used once */
    bool is_pingpong;        /* the consumers take tiles in turn, and do not share each */
    bool admits_next_launch; /* while this one runs */
    bool zigzags; /* every other wave goes to the clusters in reverse, since items grow shorter */
    /* Zeroed counters: of the items drawn from each cluster's list, and then of the clusters that
     * have ended. NULL if each keeps to its own list. */
    uint64_t *tickets;
    tma_feed a, b;
} wgmma_pipeline;

/* Places in shared memory are the first consumer's. */
typedef struct {
    int staging, staging_bytes, terms;
    int slots;        /* for a pair of pieces on their way out; 0 for plain stores */
    int copied_bytes; /* that a lane stores at a time; 0 if TMA stores the boxes */
    int c_pieces;     /* that a stage has for each consumer */
    fast_divisor layers;
    bool is_swapped, has_transposers;
    bool has_lane_terms; /* the epilogue's terms are in registers, and not in shared memory */
    bool is_bare;        /* it has no arithmetic but those */
    bool is_direct; /* a tile is one piece, which its lanes store as soon as they have scaled it */
    bool is_placed_by_tma; /* so a consumer needs only its tile's coordinates */
    bool reuses_slots;
    bool overlays_ring; /* the block has one tile, and needs its stages no more */
} wgmma_output;

SHARED_INLINE bool stores_by_tma(const wgmma_output *out) {
    return out->slots && !out->copied_bytes;
}

typedef struct {
    tensor_map c, d;
} result_maps;

/* FP32 scales for each stage of k, and each line or 2^line_shift lines. */
typedef struct {
    dense_matrix scales;
    int lines, line_shift;
} wgmma_scales;

typedef struct {
    wgmma_pipeline pipeline;
    head_start head_starts[2];
    tensor_kind kind;
    int e5m2_operands;      /* none, B, or both */
    int scales_place;       /* in shared memory; 0 if there are no block scales */
    bool cols_have_squares; /* of block scales */
    wgmma_output output;
    epilogue_params epilogue;
    int last_scale;
    wgmma_scales block_scales[2];
    tensor_map maps[2], edge_maps[2];
    result_maps results;
} wgmma_params;

/* wgmma reads TF32 only K-major. An MN-major A goes through registers, and an MN-major B is
 * transposed where it lands. */
SHARED_INLINE bool transposes_b(const wgmma_params *p) {
    return p->kind == KIND_TF32 && p->pipeline.b.mn_major;
}
