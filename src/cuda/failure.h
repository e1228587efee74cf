/* Turns the driver's errors into statuses and sentences. */
#pragma once

#include "core/call.h"
#include "cuda/driver.h"

/* True for CU_SUCCESS. Otherwise fails the call, with `usual` unless the error has a status of its
 * own. `action` completes "cannot ...". */
bool driver_did(call *call, cu_result result, status usual, const char *action);
/* The same for an allocation, where a shortage says how much was needed and how much is free. */
bool driver_allocated(call *call, cu_result result, int64_t bytes, const char *action);
