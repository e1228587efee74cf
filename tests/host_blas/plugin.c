/* Like a Python module: its BLAS is outside the program's global scope. */
void cblas_sgemm(int layout, int transa, int transb, int m, int n, int k, float alpha,
                 const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);

void square(int n, float alpha, const float *a, float beta, float *c);
void square(int n, float alpha, const float *a, float beta, float *c) {
    cblas_sgemm(101, 111, 111, n, n, n, alpha, a, n, a, n, beta, c, n);
}
