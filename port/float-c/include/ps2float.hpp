// A float whose operators compute as the PS2 does. MIT licence. C++11; link with -lps2float.
#pragma once

#include <cstring>
#include <type_traits>

#include "ps2float.h"

namespace ps2 {

// Laid out as a float, so it can take the place of one in a struct or a union.
// The left operand is the instruction's fs, and the right one its ft.
class Float {
    template <class T> using IfInteger = typename std::enable_if<std::is_integral<T>::value, int>::type;

public:
    Float() = default;
    // The same bits.
    constexpr Float(float value) : value_(value) {}
    // In C, `x * 0.1` is worked out in doubles. Write `0.1f`, or cast `x` to double.
    Float(double) = delete;
    // cvt.s.w, of the low 32 bits.
    template <class T, IfInteger<T> = 0>
    Float(T value) : value_(ps2_from_int(static_cast<int32_t>(value), 0)) {}

    static Float from_bits(uint32_t bits) {
        float value;
        std::memcpy(&value, &bits, sizeof value);
        return value;
    }
    uint32_t bits() const {
        uint32_t bits;
        std::memcpy(&bits, &value_, sizeof bits);
        return bits;
    }

    // The same bits. Casts are explicit, so that no sum falls back to the host's arithmetic.
    constexpr explicit operator float() const { return value_; }
    explicit operator double() const { return ps2_to_double(value_); }
    explicit operator bool() const { return !ps2_eq(value_, 0.0f); }
    // cvt.w.s.
    template <class T, IfInteger<T> = 0>
    explicit operator T() const { return static_cast<T>(ps2_to_int(value_, 0)); }

    Float operator+() const { return *this; }
    Float operator-() const { return from_bits(bits() ^ 0x80000000u); }
    friend Float operator+(Float s, Float t) { return ps2_add(s.value_, t.value_); }
    friend Float operator-(Float s, Float t) { return ps2_sub(s.value_, t.value_); }
    friend Float operator*(Float s, Float t) { return ps2_mul(s.value_, t.value_); }
    friend Float operator/(Float s, Float t) { return ps2_div(s.value_, t.value_); }
    Float &operator+=(Float t) { return *this = *this + t; }
    Float &operator-=(Float t) { return *this = *this - t; }
    Float &operator*=(Float t) { return *this = *this * t; }
    Float &operator/=(Float t) { return *this = *this / t; }

    friend bool operator==(Float s, Float t) { return ps2_eq(s.value_, t.value_); }
    friend bool operator!=(Float s, Float t) { return !(s == t); }
    friend bool operator<(Float s, Float t) { return ps2_lt(s.value_, t.value_); }
    friend bool operator<=(Float s, Float t) { return ps2_le(s.value_, t.value_); }
    friend bool operator>(Float s, Float t) { return t < s; }
    friend bool operator>=(Float s, Float t) { return t <= s; }

private:
    float value_;
};

inline Float abs(Float s) { return Float::from_bits(s.bits() & 0x7fffffffu); }
inline Float sqrt(Float t) { return ps2_sqrt(float(t)); }
inline Float rsqrt(Float s, Float t) { return ps2_rsqrt(float(s), float(t)); }
inline Float max(Float s, Float t) { return ps2_max(float(s), float(t)); }
inline Float min(Float s, Float t) { return ps2_min(float(s), float(t)); }
inline Float madd(Float acc, Float s, Float t) { return ps2_madd(float(acc), float(s), float(t)); }
inline Float msub(Float acc, Float s, Float t) { return ps2_msub(float(acc), float(s), float(t)); }

} // namespace ps2
