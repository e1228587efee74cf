/* Every family, for choose.c. */
#pragma once

#include "cuda/plan/gemm/family.h"

/* These come first. They alone skip the zeros of a triangle or a band, as BLAS promises for
 * vectors. */
#define VECTOR_FAMILIES(FAMILY) \
    FAMILY(gbmv)                \
    FAMILY(symv)                \
    FAMILY(gemv)                \
    FAMILY(gemv_n)              \
    FAMILY(gemv_t)              \
    FAMILY(short_columns)       \
    FAMILY(ger)                 \
    FAMILY(direct)

#define MATRIX_FAMILIES(FAMILY) \
    FAMILY(batched)             \
    FAMILY(batched_mma)         \
    FAMILY(direct_mma)          \
    FAMILY(small_nk)            \
    FAMILY(small_mn)            \
    FAMILY(long_k)              \
    FAMILY(small_n)             \
    FAMILY(small_k)             \
    FAMILY(mma)                 \
    FAMILY(mma_double)          \
    FAMILY(wgmma)               \
    FAMILY(grouped)             \
    FAMILY(planes)              \
    FAMILY(inline_planes)       \
    FAMILY(modular)             \
    FAMILY(irregular)           \
    FAMILY(simt)                \
    FAMILY(rebatched)           \
    FAMILY(strips)              \
    FAMILY(mirrored)            \
    FAMILY(copied)              \
    FAMILY(unfused)             \
    FAMILY(cut)

#define DECLARE_FAMILY(name) extern const gemm_family name##_family;
VECTOR_FAMILIES(DECLARE_FAMILY)
MATRIX_FAMILIES(DECLARE_FAMILY)
#undef DECLARE_FAMILY

/* What the families before `cut` have left for it. */
cut_kind cut_asked_for(const chooser *chooser);
wave_shape best_waves(const chooser *chooser);
double best_seconds(const chooser *chooser);

/* preference.c: the candidate with the lowest rank wins, and others are skipped if they are this
 * many times slower. */
double rank_of(const gemm *g, int family, int variant, double seconds);
extern const double hopeless_ratio;
