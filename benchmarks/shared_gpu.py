"""Times a bfloat16 product beside a kernel that holds 8 SMs, as a collective does.

Run it alone, and under `ballast run`.
"""

import cupy
import torch
from timing import median_ms

ORDER, HELD_SMS, HELD_CYCLES = 8192, 8, 200_000_000
# No product's block fits beside so much shared memory.
HELD_BYTES = 200 * 1024
SOURCE = """extern "C" __global__ void hold(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) __nanosleep(1000);
}"""

if __name__ == "__main__":
    a, b, c = torch.randn(3, ORDER, ORDER, dtype=torch.bfloat16, device="cuda")

    def multiply() -> None:
        torch.mm(a, b.t(), out=c)

    print(f"{'alone':16} {median_ms(multiply, 15):9.3f} ms")
    hold = cupy.RawKernel(SOURCE, "hold")
    hold.max_dynamic_shared_size_bytes = HELD_BYTES
    with cupy.cuda.Stream(non_blocking=True):
        hold((HELD_SMS,), (512,), (cupy.int64(HELD_CYCLES),), shared_mem=HELD_BYTES)
    print(f"{'beside-8-sms':16} {median_ms(multiply, 15):9.3f} ms")
