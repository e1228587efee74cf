#pragma once

#include "core/ops/rotation.h"
#include "params.h"

#define ROTATION_KERNELS(KERNEL) KERNEL(rotation, make_rotation, rotation_op, 1, 1)
