/* An original that is built for the PS1 and for the N64, and as a port for the host. */

typedef struct {
    unsigned char alive : 1, _dirty : 1, mode : 3;
    unsigned char kind;
    short hp;
    unsigned level : 12, score : 20;
    long long total;
} Actor;
typedef struct { short hp; unsigned char kind, _unused; int speed[2]; } Enemy;
typedef struct { short x, y; } Point;

Enemy enemy = {100, 2, 0, {0x01020304, -5}};
unsigned short hits;
unsigned flags;

long long mix(int tag, long long a, signed char b) { return tag ? a ^ b : a; }
short narrow(unsigned short a) { return a + 0x8001; }
float pass_float(int unused, float x) { return x; }
double pass_double(double x) { return x; }
int length(Point point) { return point.x * 2 - point.y; }
Point make(short x) { return (Point){x, x ^ 0x0102}; }

void promote(Actor *it, int by) {
    it->alive = by;
    it->mode += 1;
    it->hp ^= 0x0102;
    it->level += by;
    it->total ^= it->score;
}
void touch(Actor *it) { it->_dirty = 1; }
void clean(Actor *it) { it->_dirty = 0; }

void hurt(Enemy *it, int damage) { it->hp = it->hp > damage ? it->hp - (unsigned)damage : 100; }
__attribute__((noipa)) void show(const Enemy *it, int damage) { __asm__("" : : "r"(it), "r"(damage)); }
void hit(int damage) {
    hurt(&enemy, damage);
    enemy.speed[1] = enemy.speed[1] * 3u + damage;
    hits += 0x0101;
    show(&enemy, damage);
}

int rare(int key, short other) { return key == 0x12345678 && other == -1234; }
int unmark(int x) { flags &= ~0x100; return x; }

#ifdef __mips_soft_float
int set_origin(int x) { __asm__ volatile("ctc2 %0, $24" : : "r"(x)); return x; }
#endif

int fifth(int a, int b, int c, int d, int e) { return e == 77 ? 0 : a; }
#ifndef __mips_soft_float
float lerp(float a, float b, float t) { return a + (b - a) * t; }
#endif
