/* What traps.c leaves undefined, for the linked builds. */

int difficulty, score, lives = 3, continues = 2, table[8], saved[2], path[24], *path_end, slots[30], queue[128];
static volatile int sink;

int roll(void) { return sink; }
int puts(const char *text) { return sink = *text; }
void play(int sound) { sink = sound + score; }
void print(const char *text) { sink = *text; }
void take(char **text) { print(*text); }
void aim(int *v) { sink = v[0] + v[1] + v[2]; v[1] = score; v[2] = lives; }
void show(int *p) { sink = p[1]; }
void unknown(void) {}
void panic(void) { for (;;); }
int peek(int n) { return n + difficulty; }
int fputs(const char *text, int *file) { return sink = *text + *file; }
int fwrite(const char *text, int size, int count, int *file) { return sink = *text + size * count + *file; }
int sprintf(char *to, const char *format, int first) { return sink = *to = *format + first; }
int open(const char *name, int flags, int mode) { return sink = *name + flags + mode; }
int malloc(int size) { return sink += size; }
int calloc(int count, int size) { return sink += count * size; }
float sinf(float x) { return x * sink; }
float cosf(float x) { return x + sink; }
void tick(void) { score++; }
void many(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) { sink = a + b + c + d + e + f + g + h + i + j; }

/* These run by their name alone. */
#define NAME(name) __asm__(".globl " #name "\n.type " #name ", @function\n" #name ": break\n.size " #name ", 4\n");
NAME(memcpy) NAME(strcmp) NAME(__floatsidf) NAME(__floatdidf) NAME(__muldf3) NAME(__adddf3) NAME(__fixdfdi)
NAME(memset) NAME(strlen) NAME(strcpy) NAME(stpcpy) NAME(__mulsc3)
