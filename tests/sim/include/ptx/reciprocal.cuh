#pragma once

// Like the instruction, it reads and writes only a double's upper word.
DEVICE double rough_reciprocal(double x) {
    auto upper_word = [](double value) {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        bits &= bits >> 52 & 0x7FF ? ~0ull << 32 : 1ull << 63;
        memcpy(&value, &bits, sizeof bits);
        return value;
    };
    return upper_word(1 / upper_word(x));
}
