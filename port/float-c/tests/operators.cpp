#include <cassert>

#include "ps2float.hpp"

using ps2::Float;

static_assert(sizeof(Float) == 4 && std::is_trivial<Float>::value, "it can stand in a union");
static_assert(!std::is_convertible<Float, float>::value, "the host's operators never take over");
static_assert(!std::is_convertible<double, Float>::value, "a double is not narrowed unasked");

int main() {
    const Float one = 1.0f, tenth = 0.1f, largest = Float::from_bits(0x7fffffff);
    assert((one * tenth).bits() == 0x3dcccccc && (tenth * one).bits() == 0x3dcccccd);
    assert((1 * tenth).bits() == 0x3dcccccc && (1.0f * tenth).bits() == 0x3dcccccc);
    assert((-one / 0).bits() == 0xffffffff && (largest + largest).bits() == 0x7fffffff);

    Float x = 7;
    x += 2, x -= 1, x *= 3, x /= 16;
    assert(float(x) == 1.5f && int(-x) == -1 && short(x * 2) == 3 && int(largest) == INT32_MAX);
    assert(Float(INT32_MAX).bits() == 0x4effffff && double(largest) > 6e38);
    assert(tenth && !Float::from_bits(1));
    assert(one < largest && largest > one && one <= one && one >= one && !(one >= largest));
    assert(one != tenth && largest == largest);
    assert(sqrt(Float(-4)) == 2 && abs(-one) == one && rsqrt(3, Float(4)) == x);
    assert(max(one, x) == x && min(one, x) == one && madd(one, x, 2) == 4 && msub(one, x, 2) == -2);
}
