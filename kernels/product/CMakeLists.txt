kernel_family(direct TYPES f32 f64 c32 c64 i32)
kernel_family(tiled TYPES f32 f64 c32 c64 i32)
