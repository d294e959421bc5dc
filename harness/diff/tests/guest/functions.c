/* The originals of docs/first-test.md, and of the tests of one function. */
#include <stdarg.h>

typedef struct { float x, y, z, w; } Vec4;
typedef struct { short hp; unsigned char kind, _unused; float speed; } Enemy;
typedef struct { int count, total; } Pair;
typedef struct { int items[5]; } Five;

unsigned seed = 1;
int calls;

int average(int a, int b) { return (a + b) >> 1; }
float lerp(float a, float b, float t) { return a + (b - a) * t; }
float magnitude(float x) { return __builtin_fabsf(x); }
double pass_double(int unused, double x) { return x; }
long long mix(long long a, signed char b, _Bool c) { return c ? a ^ b : a; }
int divide(int a, int b) { return a / b; }
int counted(int n) { calls++; return n; }
unsigned roll(unsigned sides) { seed = seed * 1103515245 + 12345; return (seed >> 16) % sides; }

void scale(Vec4 *out, const Vec4 *in, float by) {
    *out = (Vec4){in->x * by, in->y * by, in->z * by, in->w};
}
void hurt(Enemy *enemy, int damage) { enemy->hp = enemy->hp > damage ? enemy->hp - damage : 0; }
int *fill(int *at, int count, int value) {
    while (count-- > 0) *at++ = value;
    return at;
}

Five spread(int n) { return (Five){{n, n ^ 1, n ^ 2, n ^ 3, n ^ 4}}; }
Vec4 splat(float x) { return (Vec4){x, x, x, 1}; }
int first_of(Five five) { return five.items[0]; }
Pair swap(Pair pair) { return (Pair){pair.total, pair.count}; }

/* As the PS2's own compilers pass a 128-bit value: in one register. */
__asm__(".globl invert; .type invert, @function; invert: .set push; .set noreorder;"
        "jr $31; pnor $2, $4, $0; .set pop; .size invert, 8");

int twice(int n) { return n + n; }
int apply(int (*callback)(int), int n) { return callback(n) ^ 1; }
int sum(const char *kinds, ...) {
    va_list list;
    int total = 0;
    va_start(list, kinds);
    while (*kinds) total += *kinds++ == 'd' ? va_arg(list, int) : va_arg(list, long long) >> 32;
    va_end(list);
    return total;
}
