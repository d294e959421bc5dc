/* Each function, on operands that tell it from its neighbours and the models from each other. */
#include <assert.h>
#include <string.h>

#include "ps2float.h"

static float word(uint32_t bits) {
    float value;
    return memcpy(&value, &bits, sizeof value), value;
}

static bool is(float value, uint32_t bits) { return memcmp(&value, &bits, sizeof bits) == 0; }

int main(void) {
    float largest = word(0x7fffffff), signalling = word(0x7f800001);
    assert(is(ps2_mul(1.0f, 0.1f), 0x3dcccccc) && is(ps2_mul(0.1f, 1.0f), 0x3dcccccd));
    assert(is(ps2_add(largest, largest), 0x7fffffff) && is(ps2_add(signalling, 0), 0x7f800001));
    assert(is(ps2_sub(1.0f, 1e-10f), 0x3f800000));
    assert(is(ps2_div(-1.0f, 0.0f), 0xffffffff) && ps2_div(1.0f, 4.0f) == 0.25f);
    assert(ps2_sqrt(-4.0f) == 2.0f && ps2_rsqrt(3.0f, 4.0f) == 1.5f);
    assert(ps2_madd(1.0f, 2.0f, 3.0f) == 7.0f && ps2_msub(1.0f, 2.0f, 3.0f) == -5.0f);
    assert(is(ps2_msub(largest, largest, 2.0f), 0xffffffff));
    assert(is(ps2_max(1.0f, largest), 0x7fffffff) && is(ps2_min(0.0f, -0.0f), 0x80000000));
    assert(ps2_eq(word(1), 0.0f) && ps2_lt(1.0f, largest) && !ps2_lt(1.0f, 1.0f) && ps2_le(1.0f, 1.0f));
    assert(ps2_to_int(largest, 0) == INT32_MAX && ps2_to_int(1.5f, 4) == 24);
    assert(is(ps2_from_int(INT32_MAX, 0), 0x4effffff) && ps2_from_int(24, 4) == 1.5f);
    assert(ps2_to_double(word(0x7f800000)) == 0x1p128);

    assert(ps2_use_model(PS2_TRUNCATE) && !ps2_use_model(3));
    assert(is(ps2_mul(1.0f, 0.1f), 0x3dcccccd) && is(ps2_sub(1.0f, 1e-10f), 0x3f7fffff));
    assert(ps2_use_model(PS2_IEEE));
    assert(is(ps2_div(-1.0f, 0.0f), 0xff800000) && !ps2_le(largest, largest));
}
