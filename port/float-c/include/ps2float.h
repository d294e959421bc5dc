/* PS2 floating-point arithmetic, bit for bit. MIT licence. Link with -lps2float. */

#ifndef PS2FLOAT_H
#define PS2FLOAT_H

/* Written by cbindgen from src/lib.rs. See tests/c.rs. */

#include <stdbool.h>
#include <stdint.h>

// What the hardware does, down to the last bit. This is the default.
#define PS2_CONSOLE 0

// The exact result cut toward zero.
#define PS2_TRUNCATE 1

// The host's own arithmetic.
#define PS2_IEEE 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Chooses the model for all threads. Returns false, and changes nothing, if there is no such model.
bool ps2_use_model(uint32_t model);

// `add.s`: s + t.
float ps2_add(float s, float t);

// `sub.s`: s - t.
float ps2_sub(float s, float t);

// `mul.s`: s * t, which need not equal t * s.
float ps2_mul(float s, float t);

// `div.s`: s / t.
float ps2_div(float s, float t);

// `sqrt.s`: the root of the magnitude.
float ps2_sqrt(float t);

// `rsqrt.s`: s / sqrt(t).
float ps2_rsqrt(float s, float t);

// `madd.s`: acc + s * t, for an accumulator that has not overflowed.
float ps2_madd(float acc, float s, float t);

// `msub.s`: acc - s * t, for an accumulator that has not overflowed.
float ps2_msub(float acc, float s, float t);

// `max.s`: the greater operand. -0 is below +0.
float ps2_max(float s, float t);

// `min.s`: the lesser operand. -0 is below +0.
float ps2_min(float s, float t);

// `c.eq.s`: s == t.
bool ps2_eq(float s, float t);

// `c.lt.s`: s < t.
bool ps2_lt(float s, float t);

// `c.le.s`: s <= t.
bool ps2_le(float s, float t);

// `cvt.w.s` with 0 fraction bits, and `vftoi` with 4, 12 or 15. The count is taken modulo 32.
int32_t ps2_to_int(float s, uint32_t fraction_bits);

// `cvt.s.w` with 0 fraction bits, and `vitof` with 4, 12 or 15. The count is taken modulo 32.
float ps2_from_int(int32_t value, uint32_t fraction_bits);

// The exact value, which is finite even where the host would read an infinity or a NaN.
double ps2_to_double(float s);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PS2FLOAT_H */
