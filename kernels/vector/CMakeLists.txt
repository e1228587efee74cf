kernel_family(map TYPES f32 f64 c32 c64)
kernel_family(reduce TYPES f32 f64 c32 c64)
kernel_family(rotation TYPES f64)
kernel_family(substitute TYPES f32 f64 c32 c64)
