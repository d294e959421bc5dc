/* Ports of functions.c for the host, right and wrong. The tests build them. */
#include <stdlib.h>

typedef struct { short hp; unsigned char kind, _unused; float speed; } Enemy;

unsigned seed = 1;

int average(int a, int b) { return (int)((unsigned)a + b) >> 1; }
float lerp(float a, float b, float t) { return a + (b - a) * t; }
double pass_double(int unused, double x) { return x; }
long long mix(long long a, signed char b, _Bool c) { return c ? a ^ b : a; }
unsigned roll(unsigned sides) { seed = seed * 1103515245 + 12345; return (seed >> 16) % sides; }
void hurt(Enemy *enemy, int damage) { enemy->hp = enemy->hp > damage ? enemy->hp - (unsigned)damage : 0; }
int fill(int *items, int count, int value) {
    for (int i = 0; i < count; i++) items[i] = value;
    return count;
}

/* Each parameter has a digit of the result to itself. */
double widest(char a, float b, short c, double d, int e, float f, int g, float h, int i, float j,
              int k, float l, int m, float n, signed char o, float p) {
    double digits[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p}, all = 0;
    for (int at = 0; at < 16; at++) all = all * 8 + digits[at];
    return all;
}

/* The process has a function of this name already. */
int getpid(void) { return 2; }
int twice(int n) { return (unsigned)n * getpid(); }

/* How often it has been called, counted in a global, on the heap and by the C library. */
int count(void) {
    static int own, *heap;
    if (!heap) heap = calloc(1, sizeof *heap);
    return ++own * 100 + ++*heap * 10 + seed48((unsigned short[]){own, 0, 0})[0];
}

int crashes(int n) { return n >= 1000 ? *(volatile int *)8 : twice(n); }
int aborts(int n) { return n >= 1000 ? (abort(), 0) : twice(n); }
int exits(int n) { return n >= 1000 ? (exit(0), 0) : twice(n); }
int hangs(int n) { for (volatile int at = n; at == 1000;); return twice(n); }
int tires(int n) { static int calls; return ++calls == 3 ? crashes(1000) : twice(n); }
int overruns(int *items, int count, int value) { return fill(items, count + (count == 8), value) - (count == 8); }
int underruns(int *items, int count, int value) { items[-1] = 0; return fill(items, count, value); }

/* Ports of `twice` that go wrong unless a scenario starts afresh, or only in a rare one. */
int forgets(int n) { static int calls; return ++calls > 100 ? 0 : twice(n); }
int lingers(int n) {
    static int has_run;
    return !has_run++ && (getenv("PORT_HAS_RUN") || setenv("PORT_HAS_RUN", "1", 1)) ? 1 : twice(n);
}
int slips(int n) { return n == 1 << 29 ? 0 : twice(n); }
