/* What Ballast offers beyond the cuBLAS interface. Link with -lballast. */
#ifndef BALLAST_H
#define BALLAST_H

#ifdef __cplusplus
extern "C" {
#endif

/* The release, as "major.minor.patch". */
const char *ballast_version(void);

/* The sentence that explains this thread's latest failed call, or "" if none has failed. It is
 * valid until the thread's next failure. */
const char *ballast_last_error(void);

/* The back end behind a cublasHandle_t: "cuda" or "cpu". "" for NULL. */
const char *ballast_backend_name(const void *handle);

/* The longest launch to plan for, in milliseconds, for the whole process. It starts as
 * BALLAST_LAUNCH_BUDGET_MS and never changes a result. The setter returns a cublasStatus_t. */
double ballast_launch_budget_ms(void);
int ballast_set_launch_budget_ms(double milliseconds);

#ifdef __cplusplus
}
#endif

#endif
