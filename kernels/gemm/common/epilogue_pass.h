#pragma once

#include "core/ops/epilogue.h"
#include "gemm/large/tiled.h"

enum { EPILOGUE_THREADS = 256, EPILOGUE_OWN = 8 };

/* A block's threads form a rectangle, which is repeated EPILOGUE_OWN times across the matrix. */
typedef struct {
    epilogue_op op;
    int thread_rows;              /* a power of two from 8, so that a mask's byte is in one warp */
    int64_t tile_rows, tile_cols; /* how many tiles there are */
    tile_flags only; /* if there are flags, for squares, the other entries are skipped */
} epilogue_params;

#define EPILOGUE_KERNELS(KERNEL) \
    KERNEL(epilogue_pass, epilogue_pass, epilogue_params, EPILOGUE_THREADS, 4)
