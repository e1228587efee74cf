#include "cli/case_sets.h"

#include <math.h>

#define TF32_8192                                                                           \
    "cublasSgemm transa=N transb=N m=8192 n=8192 k=8192 beta=0 lda=8192 ldb=8192 ldc=8192 " \
    "mathMode=3"

const case_group case_groups[] = {
    {"gemm", "sgemm NN 4096,sgemm NT 4096,sgemm TN 4096,sgemm TT 4096,sgemm NN 4097,sgemm NT 4097,"
             "sgemm TN 4097,sgemm TT 4097,sgemm NN 8192,sgemm NT 8192,sgemm TN 8192,sgemm TT 8192,"
             "sgemm NN 16384,cgemm NN 8192,sgemm NN 8192 identity,sgemm NN 8192 tiny,"
             "sgemm NN 8192 nonfinite,sgemm NN 8192 captured"},
    {"tall",
     "cgemm CN 1x1x30000000 A=B,cgemm CN 3x3x30000000 A=B,cgemm CN 5x5x30000000 A=B,"
     "cgemm CN 1x1x30000000,cgemm CN 3x3x30000000,cgemm CN 5x5x30000000,"
     "cgemm CN 30x30x3333333 A=B,cgemm CN 50x50x3333333 A=B,cgemm CN 3x3x33333333 A=B constant"},
    {"syrk", "ssyrk T 16x1000000,ssyrk T 64x1000000,ssyrk T 200x1000000"},
    {"inverse", "sinverse 1600,sinverse 1600 cusolver,sinverse 4096 cusolver"},
    {"start",
     "sgemm NN 64 cold,sgemm NN 64 cold jit,sgemm NN 8192 cold,cgemm CN 3x3x30000000 A=B cold"},
    {"level1", "saxpy 100000000,sscal 100000000,scopy 100000000,sswap 100000000,sdot 100000000,"
               "snrm2 100000000,sasum 100000000,samax 100000000,zaxpy 30000000,zdot 30000000"},
    {"level2",
     "sgemv N 16384,sgemv T 16384,sgemv T 30000000x8,sgemv N 8x30000000,sgemv N 30000000x8,sgemv T "
     "8x30000000,zgemv C 8192,"
     "sgbmv N 100000x1000,sgbmv N 4000000x16,ssymv 16384,sspmv 16384,strmv N 16384,strmv T 16384,"
     "strsv N 16384,strsv T 16384,sger 16384,ssyr 16384"},
    {"level3", "ssymm 8192,ssyrk N 8192,strmm N 8192,strsm N 8192,csymm 4096"},
    {"thin", "sgbmv N 1000000x60,sgemv N 40x5000000,sgemv T 40x5000000,sgemm NN "
             "512,sgemm NN 16384x8x16384,sgemm NN 16384x16384x16,sgemm TN 16384x8x16384,dgemm NN "
             "16384x4x8192,bgemm NN 16383x1x16383"},
    {"types",
     "dgemm NN 8192,dgemm TN 4097,zgemm NN 4096,bgemm TN 4097,bgemm TN 14336x16x4096," TF32_8192 ","
     "cublasGemmEx transa=T transb=N m=8192 n=8192 k=8192 Atype=3 lda=8192 Btype=3 ldb=8192 beta=0 "
     "Ctype=10 ldc=8192 computeType=72 algo=-1,"
     "cublasLtMatmul beta=0 computeDesc.COMPUTE_TYPE=68 computeDesc.TRANSA=1 "
     "Adesc.TYPE=28 Adesc.ROWS=8192 Adesc.COLS=8192 Adesc.LD=8192 "
     "Bdesc.TYPE=28 Bdesc.ROWS=8192 Bdesc.COLS=8192 Bdesc.LD=8192 "
     "Cdesc.TYPE=14 Cdesc.ROWS=8192 Cdesc.COLS=8192 Cdesc.LD=8192 "
     "Ddesc.TYPE=14 Ddesc.ROWS=8192 Ddesc.COLS=8192 Ddesc.LD=8192"},
    {"half", "bgemm NN 4096,bgemm NT 4096,bgemm TN 4096,bgemm TT 4096,bgemm NN 8192,bgemm NT "
             "8192,bgemm TN 8192,bgemm TT 8192,"
             "hgemm NN 4096,hgemm NT 4096,hgemm TN 4096,hgemm TT 4096,hgemm NN 8192,hgemm NT "
             "8192,hgemm TN 8192,hgemm TT 8192"},
    {"table",
     "sgemm NN 256,sgemm NN 512,sgemm NN 1024,sgemm NN 2048,sgemm NN 4096,sgemm NN 4097,"
     "sgemm NN 8192,sgemm NN 16384,sgemm NN 32768," TF32_8192 ","
     "dgemm NN 1024,dgemm NN 8192,cgemm NN 8192,zgemm NN 4096,bgemm TN 1024,bgemm TN 4096,"
     "bgemm TN 4097,bgemm TN 8192,hgemm TN 8192,bgemm TN 14336x16x4096,"
     "cgemm CN 1x1x30000000 A=B,cgemm CN 3x3x30000000 A=B,cgemm CN 3x3x33333333 A=B,"
     "cgemm CN 5x5x33333333 A=B,cgemm CN 30x30x3333333 A=B,cgemm CN 50x50x3333333 A=B,"
     "cgemm CN 1x1x30000000,cgemm CN 3x3x30000000,cgemm CN 3x3x33333333 A=B constant,"
     "cgemm CN 30x30x3333333 A=B constant,sgemm TN 3x3x30000000,sgemm TN 16x16x10000000,"
     "dgemm TN 8x8x10000000,zgemm TN 8x8x10000000,sgemm NT 3x3x30000000,sgemm NN 30000000x3x3,"
     "sgemm NN 10000000x16x16,dgemm NN 10000000x8x8,sgemm NN 3x30000000x3,"
     "sgemm NN 16384x16384x16,sgemm NN 16384x8x16384,ssyrk T 16x1000000,ssyrk T 64x1000000,"
     "ssyrk T 200x1000000,dsyrk T 16x1000000,ssyrk N 8192x8192,strsm 8192,strmm 8192,"
     "ssymm 8192,dtrsm 8192,strsm 8192x16,sgemm NN 3 batch=4000000,sgemm NN 8 batch=1000000,"
     "sgemm NN 16 batch=250000,sgemm NN 32 batch=60000,sgemm NN 128 batch=4000,"
     "sgemv N 16384x16384,sgemv T 16384x16384,sgemv T 30000000x8,sgemv N 8x30000000,"
     "ssymv 16384,strmv 16384,strsv 16384,saxpy 1000,saxpy 268435456,sdot 1000,sdot 268435456,"
     "snrm2 1000,snrm2 268435456,cublasSgetrfBatched n=8 lda=8 batchSize=500000,"
     "sinverse 8 batch=500000,cublasSgetrfBatched n=32 lda=32 batchSize=50000,"
     "sinverse 32 batch=50000,cublasSgetrfBatched n=128 lda=128 batchSize=2000,"
     "sinverse 128 batch=2000,cublasSgetrfBatched n=512 lda=512 batchSize=100,"
     "sinverse 512 batch=100,cublasSgetrfBatched n=1600 lda=1600 batchSize=1,"
     "sinverse 1600 batch=1,cublasSgetrfBatched n=4096 lda=4096 batchSize=1,"
     "sinverse 4096 batch=1"},
    {0}};

static double next_fraction(uint64_t *seed) {
    *seed = scrambled(*seed);
    return (double)(*seed >> 11) * 0x1p-53;
}

bench_case nearby_case(const bench_case *c, uint64_t seed) {
    bench_case near = *c;
    int64_t *sizes[] = {&near.m, &near.n, &near.k};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        seed += (uint64_t)*sizes[i];
        *sizes[i] =
            smaller(llround((double)*sizes[i] * (0.7 + 0.6 * next_fraction(&seed))), INT32_MAX);
    }
    if (c->options & B_IS_A) near.n = near.m;
    return conflict_in(&near) ? *c : near;
}

static void draw_sides(sweep_kind kind, uint64_t *seed, double sides[3]) {
    enum { LONGEST_BITS = 25, LONG_BITS = 13, SHORT_SIDE = 16 };
    for (int i = 0; i < 3; i++)
        sides[i] = floor(kind == ANY_SIDES ? exp2(LONGEST_BITS * next_fraction(seed))
                                           : pow(SHORT_SIDE + 1, next_fraction(seed)));
    if (kind == ANY_SIDES) return;
    int chosen = (int)(3 * next_fraction(seed));
    sides[chosen] = floor(exp2(LONG_BITS + (LONGEST_BITS - LONG_BITS) * next_fraction(seed)));
}

bench_case swept_case(sweep_kind kind, uint64_t seed, double most_bytes) {
    static const element_type types[] = {F32, F64, C32, C64, F16, BF16};
    bench_case c = {GEMM, .type = types[(int)(6 * next_fraction(&seed))]};
    int choices = is_complex(c.type) ? 3 : 2;
    c.transa = (int)(choices * next_fraction(&seed));
    c.transb = (int)(choices * next_fraction(&seed));
    if (next_fraction(&seed) < 0.25) c.options = MISALIGNED;
    for (;;) {
        double sides[3];
        draw_sides(kind, &seed, sides);
        double elements = sides[0] * sides[1] + sides[1] * sides[2] + sides[2] * sides[0];
        c.m = (int64_t)sides[0];
        c.n = (int64_t)sides[1];
        c.k = (int64_t)sides[2];
        if (elements * (double)element_size(c.type) <= fmax(most_bytes, MIB)) return c;
    }
}
