kernel_family(gemv TYPES f32 f64 c32 c64)
kernel_family(gemv_t TYPES f32 f64 c32 c64)
kernel_family(short_columns TYPES f32 f64 c32 c64)
kernel_family(gbmv TYPES f32 f64 c32 c64)
