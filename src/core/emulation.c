#include "core/emulation.h"

#include "core/settings.h"

/* From cublasEmulationStrategy_t and cudaEmulationMantissaControl. */
enum { DEFAULT_STRATEGY = 0, EAGER_STRATEGY = 2, FIXED_MANTISSA = 1, USUAL_FIXED_BITS = 55 };

emulation_rules emulation_rules_for(const handle_modes *modes) {
    emulation_settings now = current_emulation();
    int math = modes->value[MATH_MODE] | modes->implied_math;
    int strategy = modes->value[EMULATION_STRATEGY];
    bool drops_bits = now.policy == EMULATION_AUTO || now.policy == EMULATION_ALWAYS;
    bool allows_fp32 = now.policy != EMULATION_OFF && now.fp32 != EMULATION_REFUSED;
    /* BF16x9 keeps every input bit, so a program that names it gets no less. */
    bool asks_for_bf16x9 = math & BF16X9_MATH || now.fp32 == EMULATION_ASKED;
    emulation_rules rules = {
        .allows_fp16x3 = allows_fp32 && drops_bits && !asks_for_bf16x9,
        .allows_bf16x6 = allows_fp32,
        .allows_moduli = drops_bits && now.fp64 != EMULATION_REFUSED,
        .is_eager = now.policy == EMULATION_ALWAYS ||
                    (strategy == DEFAULT_STRATEGY ? now.is_eager : strategy == EAGER_STRATEGY),
        .bit_count = modes->mantissa_bit_count};
    /* These can cost accuracy, so as in cuBLAS they count only once emulation is asked for. */
    if (math & FIXED_POINT_MATH || now.fp64 == EMULATION_ASKED) {
        bool is_fixed = modes->value[MANTISSA_CONTROL] == FIXED_MANTISSA;
        int most = modes->value[MAX_MANTISSA_BITS];
        rules.mantissa = (mantissa_rule){is_fixed, is_fixed && !most ? USUAL_FIXED_BITS : most,
                                         modes->value[MANTISSA_BIT_OFFSET]};
    }
    return rules;
}
