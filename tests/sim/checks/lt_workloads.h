/* The workloads that go through cuBLASLt, with the cuBLAS handle and its stream. */
#pragma once

#include "workloads.h"

workload_function lt_plain, lt_epilogue, lt_bias_gradient, lt_float8, lt_transform;
