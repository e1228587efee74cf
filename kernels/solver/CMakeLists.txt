kernel_family(triangular TYPES f32 f64 c32 c64)
kernel_family(lu TYPES f32 f64 c32 c64)
kernel_family(small TYPES f32 f64 c32 c64)
kernel_family(qr TYPES f32 f64 c32 c64)
