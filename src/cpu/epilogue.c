#include "cpu/cpu.h"
#include "cpu/entries.h"

typedef struct {
    const epilogue_op *op;
    int64_t entry, i, j;
} position;

static bool has(position at, epilogue_operand which) { return at.op->with[which].address != NULL; }

static uint8_t *address_of(position at, epilogue_operand which) {
    const matrix *m = &at.op->with[which];
    int64_t row = at.op->format[which] == BIT_MASK ? at.i / 8 : at.i;
    return (uint8_t *)entry_address(m, batch_address(m, at.entry), row, at.j);
}

static double get(position at, epilogue_operand which, double absent) {
    if (!has(at, which)) return absent;
    const uint8_t *address = address_of(at, which);
    byte_format format = at.op->format[which];
    if (format == BIT_MASK) return *address >> at.i % 8 & 1;
    return format ? byte_to_float(format, *address)
                  : read_element(at.op->with[which].type, address).re;
}

static void put(position at, epilogue_operand which, double value) {
    uint8_t *address = address_of(at, which);
    byte_format format = at.op->format[which];
    if (format == BIT_MASK)
        *address = (uint8_t)((at.i % 8 ? *address : 0) | (value >= 0) << at.i % 8);
    else if (format)
        *address = float_to_byte(format, (float)value);
    else
        write_element(at.op->with[which].type, address, (number){value, 0});
}

static double sigmoid_of(double x) {
    return 1 / (1 + exp(-x * (GELU_LINEAR + GELU_CUBIC * x * x)));
}

static double gelu_slope(double x) {
    double s = sigmoid_of(x), bend = s * (1 - s);
    return bend == 0 ? s : s + x * bend * (GELU_LINEAR + 3 * GELU_CUBIC * x * x);
}

static void raise_amax(float *amax, double value) {
    if (amax && (isnan(value) || fabs(value) > *amax)) *amax = (float)fabs(value);
}

static void epilogue_entry(position at) {
    const epilogue_op *op = at.op;
    double alpha = op->alpha * get(at, EPILOGUE_ALPHA, 1) * get(at, EPILOGUE_A_SCALE, 1) *
                   get(at, EPILOGUE_B_SCALE, 1);
    double beta = op->beta * get(at, EPILOGUE_BETA, 1) * get(at, EPILOGUE_C_SCALE, 1);
    double y = alpha == 0 ? 0 : alpha * get(at, EPILOGUE_X, 0);
    if (beta != 0) y += beta * get(at, EPILOGUE_C, 0);
    y += get(at, EPILOGUE_BIAS, -0.0);
    if (has(at, EPILOGUE_AUX) && !is_gradient(op->activation)) {
        raise_amax(op->aux_amax, y);
        put(at, EPILOGUE_AUX, y * get(at, EPILOGUE_AUX_SCALE, 1));
    }
    switch (op->activation) {
    case NO_ACTIVATION: break;
    case RELU: y = y < 0 ? 0 : y; break;
    case GELU: y *= sigmoid_of(y); break;
    case RELU_GRADIENT: y = get(at, EPILOGUE_AUX, 0) != 0 ? y : 0; break;
    case GELU_GRADIENT: y *= gelu_slope(get(at, EPILOGUE_AUX, 0)); break;
    }
    raise_amax(op->amax, y);
    put(at, EPILOGUE_D, y * get(at, EPILOGUE_D_SCALE, 1));
}

bool cpu_epilogue(call *call, const epilogue_op *op) {
    const matrix *d = &op->with[EPILOGUE_D];
    for (int64_t entry = 0; entry < op->batch && !call->rehearsing; entry++)
        for (int64_t j = 0; j < d->cols; j++)
            for (int64_t i = 0; i < d->rows; i++) epilogue_entry((position){op, entry, i, j});
    return true;
}
