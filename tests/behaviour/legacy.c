/* The legacy interface's state. */
#include "behaviour.h"

#include <cublas.h>

TEST(works_without_init_and_takes_it_twice) {
    float *c = FLOATS(7);
    cublasSgemm('N', 'N', 1, 1, 1, 1, FLOATS(2), 1, FLOATS(2), 1, 0, c, 1);
    SUCCEEDS(cublasGetError());
    EXPECT(c, 4);
    SUCCEEDS(cublasInit());
    SUCCEEDS(cublasInit());
    SUCCEEDS(cublasShutdown());
    assert_true(cublasSasum(1, c, 1) == 4);
}

TEST(each_call_stores_its_status_and_reading_clears_it) {
    float *two = FLOATS(2), *c = FLOATS(7);
    cublasSgemm('X', 'N', 1, 1, 1, 1, two, 1, two, 1, 0, c, 1);
    REFUSED(cublasGetError(), "cublasSgemm: transa is 'X', but must be 'N', 'T' or 'C'");
    SUCCEEDS(cublasGetError());
    cublasSgemm('X', 'N', 1, 1, 1, 1, two, 1, two, 1, 0, c, 1);
    cublasSgemm('n', 't', 1, 1, 1, 1, two, 1, two, 1, 0, c, 1);
    SUCCEEDS(cublasGetError());
    EXPECT(c, 4);

    void *memory;
    REFUSED(cublasAlloc(-1, 4, &memory), "n is -1");
    REFUSED(cublasGetError(), "cublasAlloc");
    SUCCEEDS(cublasFree(NULL));
    int version;
    SUCCEEDS(cublasGetVersion(&version));
    assert_int_equal(version, 130100);
}

TEST(follows_the_kernel_stream) {
    SKIP_UNLESS(target != ON_CPU, "the CPU has no streams");
    float *x = FLOATS(3);
    cudaStream_t stream;
    begin_capture();
    SUCCEEDS(cublasGetStream_v2(handle, &stream));
    SUCCEEDS(cublasSetKernelStream(stream));
    cublasSscal(1, 2, x, 1);
    SUCCEEDS(cublasGetError());
    end_capture();
    SUCCEEDS(cublasSetKernelStream(NULL));
    EXPECT(x, 6);
}

int test_legacy(void) {
    RUN_TESTS(TIDY_TEST(works_without_init_and_takes_it_twice),
              TIDY_TEST(each_call_stores_its_status_and_reading_clears_it),
              TIDY_TEST(follows_the_kernel_stream));
}
