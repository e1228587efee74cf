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

/* How many of this process's calls have computed or copied something. A captured call counts once,
 * however often its graph runs. */
unsigned long long ballast_calls_served(void);

/* The back end behind a cublasHandle_t: "cuda" or "cpu". "" for NULL. */
const char *ballast_backend_name(const void *handle);

/* The longest launch to plan for, in milliseconds, for the whole process. It starts as
 * BALLAST_LAUNCH_BUDGET_MS and never changes a result. The setter returns a cublasStatus_t. */
double ballast_launch_budget_ms(void);
int ballast_set_launch_budget_ms(double milliseconds);

/* Has the handle's long calls on a GPU report the share of their work that is done, about once for
 * each launch budget. Such calls then wait for the GPU as they go. The callback runs on the calling
 * thread. If it returns anything but 0, the call stops with CUBLAS_STATUS_EXECUTION_FAILED and an
 * incomplete output. NULL removes it. Returns a cublasStatus_t. */
typedef int (*ballast_progress_callback)(double share_done, void *data);
int ballast_set_progress_callback(void *handle, ballast_progress_callback callback, void *data);

#ifdef __cplusplus
}
#endif

#endif
