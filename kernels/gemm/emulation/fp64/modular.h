/* FP64 on INT8 tensor cores: Ozaki scheme II, from Ozaki, Uchino and Imamura, arXiv:2504.08009.
 * Each line is scaled and rounded to integers, which are multiplied exactly, modulo each of up to
 * 17 moduli. Only alpha and beta take FP64 instructions. In order:
 *
 *     survey_lines    finds each line's norms
 *     pack_bounds     rounds the magnitudes down to seven bits
 *     a product       of those bounds |A||B| from below, and so finds what each tile needs
 *     choose_moduli   refuses tiles, and takes enough moduli for the rest
 *     pack_residues   makes a plane of INT8 for each modulus; two, for complex numbers
 *     the products    of the planes, each reduced to a byte for an entry
 *     reconstruct     joins those by the Chinese remainder theorem, and updates C
 *
 * docs/accuracy.md has the bound. */
#pragma once

#include "core/ops/product.h"
#include "gemm/common/tile_flags.h"
#include "gemm/emulation/lines.h"
#include "gemm/large/mma_sync/mma_sync.h"
#include "gemm/large/wgmma/wgmma.h"

enum {
    FEWEST_MODULI = 4,
    MOST_REAL_MODULI = 16, /* whose product is under 2^128 */
    MOST_COMPLEX_MODULI = 17,
    WIDEST_RADIUS_LOG2 = 61, /* that both of those reach */
    MODULAR_MOST_K = 16384,
    MODULAR_ROWS_LOG2 = 7,
    MODULAR_COLS_LOG2 = 8,
    MODULAR_ROWS = 1 << MODULAR_ROWS_LOG2, /* of a block's tile, which is refused as a whole */
    MODULAR_COLS = 1 << MODULAR_COLS_LOG2,
    MODULAR_WARPS = 8, /* that sum a tile */
    PACKED_CHUNK_K = 4 * PACK_TURN_K,
    SURVEY_SHARED_BYTES = 2 * KIB,
    RECONSTRUCTED_COLS = 32
};

/* Lines are scaled so that their 2-norms reach at most a "radius", which the moduli decide. */

/* What the guard knows of a line, in the units of its seven-bit bounds. */
typedef struct {
    alignas(16) float norm;
    float sum;          /* of the magnitudes; NaN if the line is out of range */
    float allowance;    /* (sqrt(nonzeros) - 1) / 2 */
    float exact_radius; /* from which nothing is rounded off */
} line_norms;

typedef struct {
    line_norms norms;
    int unit; /* the exponent of those units */
    /* The lesser of the sums of real and of imaginary magnitudes, over the greater. */
    float balance;
} line_survey;

typedef struct {
    int moduli; /* 0 if every tile is refused */
    float radius;
} moduli_choice;

/* A, or some columns of B transposed. */
typedef struct {
    const moduli_choice *choice;
    line_survey *surveys;
    int8_t *planes; /* K-major; a plane has a matrix for each entry of the batch */
    int64_t plane_bytes;
    int pitch, surveyed_lines;
    fast_divisor groups, chunks;
    scalar alpha;
    matrix lines;
} modular_pack_params;

/* C's tiles. Arrays have a part for each entry of the batch, and are padded to whole tiles. */
typedef struct {
    moduli_choice *choice;
    line_survey *surveys[2];
    int lines[2];
    float *needs;       /* the radius that each warp's part of a tile needs */
    tile_flags skipped; /* which are refused, or not stored */
    fast_divisor batch;
    product_op op;
} modular_tiles;

/* The residues of some columns of C. Each plane has blocks of 16 x 8 entries, and a block has a
 * word for each lane, as the tensor cores hold them. */
typedef struct {
    uint32_t *words;
    int first_col, cols;
} residue_panel;

typedef struct {
    bool is_guard;
    float need_factor;
    int64_t plane_items;
    residue_panel panel;
    modular_tiles tiles;
} modular_product;

typedef struct {
    float least_radius, most_radius;
    int bits_lost;      /* between the radius and a line's largest entry, at worst */
    int32_t *bit_count; /* if not NULL, it gets the bits that are left */
    modular_tiles tiles;
    matrix b_transposed;
} choose_params;

typedef struct {
    fast_divisor down, across;
    residue_panel panel;
    modular_tiles tiles;
} reconstruct_params;

typedef struct {
    wgmma_params wgmma;
    modular_product product;
} modular_wgmma_params;

typedef struct {
    mma_inputs inputs;
    modular_product product;
} modular_mma_params;

enum { MODULAR_STAGE_K = 64, MODULAR_SM80_STAGES = 4, MODULAR_SM75_STAGES = 2 };

#define MODULAR_PACK_KERNELS(KERNEL)                                         \
    KERNEL(pack_modular, survey_lines, modular_pack_params, PACK_THREADS, 3) \
    KERNEL(pack_modular, pack_bounds, modular_pack_params, PACK_THREADS, 3)  \
    KERNEL(pack_modular, pack_residues, modular_pack_params, PACK_THREADS, 3)
#define MODULAR_RESULT_KERNELS(KERNEL)                                 \
    KERNEL(reconstruct, choose_moduli, choose_params, PACK_THREADS, 1) \
    KERNEL(reconstruct, reconstruct, reconstruct_params, MODULAR_WARPS *WARP, 3)
#define MODULAR_WGMMA_KERNELS(KERNEL) \
    KERNEL(modular_wgmma, modular_wgmma, modular_wgmma_params, WGMMA_THREADS, 1)
#define MODULAR_SM80_KERNELS(KERNEL) \
    KERNEL(modular_sm80, modular_sm80, modular_mma_params, MODULAR_WARPS *WARP, 1)
#define MODULAR_SM75_KERNELS(KERNEL) \
    KERNEL(modular_sm75, modular_sm75, modular_mma_params, MODULAR_WARPS *WARP, 1)
