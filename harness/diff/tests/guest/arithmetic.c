/* Leaves its arithmetic to the compiler's routines. It is built as objects, and as a port for the host. */

typedef unsigned long long u64;

long long divide(long long a, long long b) { return b == 0 || b == -1 ? 0 : a / b ^ a % b; }
u64 divide_unsigned(u64 a, u64 b) { return a / (b | 1) ^ a % (b | 2); }
int count_bits(unsigned a) { return __builtin_popcount(a) * 64 + __builtin_clz(a | 1); }
double widen(long long a, unsigned b, int c) { return (double)a * c - b; }

#if !defined(__mips__) || defined(__mips_soft_float)
float mix(float a, float b, int c) { return a < b ? (a + b) * c : a / 3 - b; }
int order(double a, double b) { return (a < b) | (a <= b) << 1 | (a == b) << 2 | (a >= b) << 3 | (a > b) << 4; }
int round_trip(float a) { return a > -1e9f && a < 1e9f ? (int)(float)(a * 1.1) : 0; }
#endif
