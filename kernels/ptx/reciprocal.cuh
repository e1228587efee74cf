#pragma once

// The leading 20 bits of 1 / x, in one instruction. Subnormals count as zero.
DEVICE double rough_reciprocal(double x) {
    asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}
