/* What traps.c leaves undefined, for the linked builds. */

int difficulty, score, lives = 3, table[8], saved[2], path[24], *path_end;
static volatile int sink;

int roll(void) { return sink; }
int puts(const char *text) { return sink = *text; }
void play(int sound) { sink = sound + score; }
void print(const char *text) { sink = *text; }
void aim(int *v) { sink = v[0] + v[1] + v[2]; v[1] = score; v[2] = lives; }
void show(int *p) { sink = p[1]; }
void unknown(void) {}
void tick(void) { score++; }
void many(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) { sink = a + b + c + d + e + f + g + h + i + j; }

/* These run by their name alone. */
#define NAME(name) __asm__(".globl " #name "\n.type " #name ", @function\n" #name ": break\n.size " #name ", 4\n");
NAME(memcpy) NAME(strcmp) NAME(__floatsidf) NAME(__floatdidf) NAME(__muldf3) NAME(__adddf3) NAME(__fixdfdi)
