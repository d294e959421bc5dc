/* The traps of comparing two builds. With -DWRONG each function named bad_* has a fault, and each
 * named ok_* or doubt_* is written another way, with the same meaning. */

#ifdef WRONG
#define OR(original, rebuilt) rebuilt
#else
#define OR(original, rebuilt) original
#endif

#ifdef _MIPS_ARCH_R5900
#define VECTORS(lanes) "lqc2 $vf4, 0(%0)\nvadd." lanes " $vf4, $vf4, $vf4\nsqc2 $vf4, 0(%0)"
#define WITHOUT_VU0 0
#else
#define VECTORS(lanes) ""
#define WITHOUT_VU0 1
#endif

struct Enemy { int hp, flags; float speed; struct Enemy *next; char alive; };
struct Padded { char kind; int amount; };
struct Vector { int x, y, z; };
struct Line { char text[20]; int length; };

extern int difficulty, score, lives, table[8];
extern struct Padded saved;
extern struct Vector path[8], *path_end;
extern int roll(void), puts(const char *), strcmp(const char *, const char *);
extern void play(int), print(const char *), aim(struct Vector *), show(struct Padded *), tick(void), unknown(void);
extern void many(int, int, int, int, int, int, int, int, int, int);
extern void *memcpy(void *, const void *, __SIZE_TYPE__);
extern void *memset(void *, int, __SIZE_TYPE__), *malloc(__SIZE_TYPE__), *calloc(__SIZE_TYPE__, __SIZE_TYPE__);
extern int fputs(const char *, void *), sprintf(char *, const char *, ...);
extern __SIZE_TYPE__ fwrite(const void *, __SIZE_TYPE__, __SIZE_TYPE__, void *), strlen(const char *);
extern char *strcpy(char *, const char *), *stpcpy(char *, const char *);
extern float sinf(float), cosf(float);
extern void *slots[30];
extern int peek(int), open(const char *, int, ...);
struct Actor { int state; void (*think)(struct Actor *), (*hurt)(struct Actor *, int); };

/* False alarms. */

void ok_leftover_result(int *p) { if (p[2]) OR((p[0] = p[3] * 3, p[1] = p[4] + 1), (p[0] = p[3] + 2 * p[3], p[1] = 1 + p[4])); }
void ok_leftover_argument(int a, int b) { score = OR(a * b + b, (a + 1) * b); puts("done"); }
int ok_addresses(int n)
{
    static int calls;
    OR(, volatile int spare[6]; spare[0] = 0;)
    struct Vector v = {n, 2, 3};
    print("hello");
    aim(&v);
    return v.x + ++calls;
}
void ok_padding(int n) { struct Padded p OR(, = {0}); p.kind = 1; p.amount = n; show(&p); }
void ok_copied_padding(int n) { struct Padded p; p.kind = 1; p.amount = n; OR(saved = p, (saved.kind = 1, saved.amount = n)); }
int ok_wild_index(int i) { OR(, volatile int spare = 9;) int local[4] = {score, lives, 3, 4}; return local[i]; }
int ok_refilled(void) { struct Vector v; aim(&v); OR(, __asm__ volatile("" : : "r"(&v.y));) aim(&v); return v.z; }
__attribute__((common)) int continues;
int ok_common(void) { return OR(continues, -~continues - 1); }
int ok_after_arguments(int n)
{
    volatile int own[4];
    own[0] = own[1] = own[2] = own[3] = n;
    many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    OR(, __asm__ volatile("" : : "r"(own));)
    return 0;
}
int ok_end_pointer(void)
{
    struct { struct Vector low, high; } both;
    aim(&both.low);
    aim(&both.high);
    OR(, __asm__ volatile("" : : "r"(&both.high.y));)
    return both.high.z;
}
int ok_constant_table(int i) { static const short steps[] = {3, 9, 27, 81, 5}; return steps[i]; }
int ok_division(int a, int b) { return OR(a % b, a - a / b * b); }
void ok_wide_store(short *p) { OR((p[0] = 0, p[1] = 0), *(int *)p = 0); }
void ok_store_order(int n) { OR((score = n, lives = 3), (lives = 3, score = n)); tick(); }
void ok_same_value(void) { OR(if (lives != 3), ) lives = 3; }
int ok_recursion(unsigned n) { return n < 2 ? 1 : n * ok_recursion(n - 1); }
int ok_unrolled(unsigned n) { return n < 2 ? score : OR(ok_unrolled(n - 1), (n == 2 ? score : ok_unrolled(n - 2) * 3 + lives)) * 3 + lives; }
int ok_stored_pointers(int n)
{
    struct Vector a = {n, 1, 2}, b = {3, n, 4};
    void *volatile *to = slots;
    OR((to[0] = &a, to[1] = &b), (to[1] = &b, to[0] = &a));
    tick();
    to[0] = to[1] = 0;
    return 0;
}
int ok_narrow(short n) { return n * 5; }
static OR(__attribute__((noinline)), inline) int helper(int n) { return n > 9 ? n * 7 : roll(); }
int ok_inlined(int n) { return helper(n) + 1; }
__attribute__((noinline)) int triple(int n) { return 3 * n; }
int ok_expanded(int n) { return OR(triple(n), 3 * n) - 1; }
void ok_library(struct Vector *a) { struct Vector v = *a; OR(memcpy(table, &v, sizeof v), *(struct Vector *)table = v); }
long long ok_helpers(long long a, int b) { return (OR(a / 8, (a + (a < 0 ? 7 : 0)) >> 3)) + (double)b * 0.5; }

int ok_empty_block(int n) { OR(, volatile int spare[6]; spare[0] = 0;) struct Vector v; aim(&v); aim(__builtin_alloca(n)); return v.x; }
void ok_fault_after_call(int n) { tick(); OR(, __asm__ volatile("nop");) if (n == 7) n = *(volatile int *)16; many(n, 2, 3, 4, 5, 6, 7, 8, 9, 10); tick(); }
int ok_undone_step(int n)
{
    __asm__ volatile(".set noreorder; li $3, " OR("1", "2") "; beqz %0, 1f; addiu $3, $3, 1; addiu $3, $3, -1; b 2f; nop\n"
                     "1: sw $3, -8($sp); 2: .set reorder" : : "r"(n) : "$3");
    return 0;
}
void ok_written(void *file) { OR(fwrite("done", 1, 4, file), fputs("done", file)); tick(); }
void *ok_cleared(unsigned char n) { return OR(calloc(4 * n, 1), memset(malloc(4 * n), 0, 4 * n)); }
int ok_printed(const char *text) { char to[64]; OR(return sprintf(to, "%s", text), return strlen(strcpy(to, text))); }
int ok_text_end(const char *text) { char to[64]; return OR(stpcpy(to, text) - to, strlen(strcpy(to, text))); }
int ok_pure_order(float *p, float x) { OR((p[0] = sinf(x), p[1] = cosf(x)), (p[1] = cosf(x), p[0] = sinf(x))); return 0; }
void ok_main_loop(volatile int *p) { for (;;) { for (int i = 0; i < 9; i++) OR(*p = i * 2, *p = i << 1 & 30); tick(); } }

/* Misses. */

void bad_written(void *file) { OR(fwrite("done", 1, 3, file), fputs("done", file)); tick(); }
int bad_written_result(void *file) { return 1 + OR(fwrite("done", 1, 4, file), fputs("done", file)); }
void *bad_cleared(unsigned char n) { return OR(calloc(4 * n, 1), memset(malloc(4 * n), 0, 3 * n)); }
int bad_pure_order(float *p, float x) { OR((p[0] = sinf(x), p[1] = cosf(x)), (p[1] = cosf(-x), p[0] = sinf(x))); return 0; }
void bad_full_table(void *p) { for (int i = 0; i < 30; i++) if (!slots[i]) { slots[i] = p; return; } play(OR(1, 2)); }
void bad_after_long_loop(volatile int *p) { for (int i = 0; i < 9000; i++) *p = i; play(OR(1, 2)); }
float bad_constant(float x) { return x * OR(1.1f, 1.2f); }
void bad_string(void) { print(OR("ready", "reedy")); }
int bad_table(unsigned i) { static const int prices[] = {5, 10, 20, OR(40, 41), 80}; return i < 5 ? prices[i] : 0; }
int bad_large_table(unsigned i) { static const char curve[2048] = {1, [1234] = OR(7, 8)}; return curve[i >> 21]; }
int bad_first_value(unsigned i) { static int stock[] = {1, OR(2, 3)}; return stock[i & 1]++; }
int bad_cases(int n)
{
    switch (n) {
    case 0: return roll();
    case OR(1, 2): play(1); return 4;
    case OR(2, 1): play(2); return 5;
    case 3: return score;
    case 4: return lives;
    case 5: return difficulty;
    }
    return 0;
}
void bad_zero_over_zero(struct Enemy *e) { e->hp = 1; OR(e->flags = 0, ); }
void bad_field(int n) { struct Vector v = {n, 2, OR(3, 4)}; aim(&v); }
void bad_unset_field(int n) { struct Vector v; v.x = n; v.y = 1; OR(v.z = 0, ); aim(&v); }
int bad_filled(void) { struct Vector v; aim(&v); return OR(v.y, v.z); }
int bad_changed_field(int n) { struct Vector v = {1, n, 3}; aim(&v); return OR(v.y, n); }
void bad_old_field(int n) { struct Vector v = {1, n, 3}; aim(&v); v.x = 1; OR(v.y = n, ); aim(&v); }
int bad_unset_case(int n) { struct Vector v; v.x = v.y = n; if (n == 5) { OR(v.z = 0, ); aim(&v); return 0; } aim(&v); return v.z; }
int bad_text_end(char c) { char text[16]; text[0] = c | 1; OR(text[1] = 0, ); return strlen(text); }
int bad_comparator(const char *a, const char *b) { return strcmp(OR(a, b), OR(b, a)); }
int bad_half(float x) { return (int)(x + OR(0.5f, 0.5001f)); }
int bad_alias(int *a, int *b) { *a = 1; *b = 2; return OR(*a, 1); }
void bad_neighbours(int *to, int *from) { OR((to[0] = from[0], to[1] = from[1]), ({ int last = from[1]; to[0] = from[0]; to[1] = last; })); }
int bad_magic(int n) { return n * 3 + 5 == 0x2468acf2 ? OR(1, 2) : 0; }
int bad_edge(struct Enemy *e) { return e->hp OR(<, <=) 123456 ? 7 : roll(); }
int bad_float_edge(float x) { return x * 2.0f OR(>, >=) 1234.5f; }
int bad_roll(struct Enemy *e) { return roll() == 2 && difficulty == 3 && e->flags == 5 ? OR(10, 11) : 0; }
int bad_third_node(struct Enemy *e) { int n = 0, sum = 0; for (; e; e = e->next) sum += OR(0, (n == 2)) + e->hp, n++; return sum; }
int bad_extra_branch(int n) { OR(, if (n == 0x5eed1e55) return 0;) return n + 1; }
int bad_null_check(struct Enemy *e) { OR(if (!e) return 0;, ) return e->hp; }
void bad_late_write(void) { OR(score = 1; tick(), tick(); score = 1); }
int bad_early_read(void) { OR(tick(); return score, int old = score; tick(); return old); }
void bad_call_order(void) { OR((play(1), tick()), (tick(), play(1))); }
void bad_argument(int n) { play(OR(n, n + 1)); }
void bad_stack_argument(int n) { many(1, 2, 3, 4, 5, 6, 7, 8, 9, OR(n, 0)); }
void bad_last_argument(int n) { OR(many(1, 2, 3, 4, 5, 6, 7, 8, 9, n), ({ void few(int, int, int, int, int, int, int, int, int) __asm__("many"); few(1, 2, 3, 4, 5, 6, 7, 8, 9); })); tick(); }
int bad_alignment(char *p) { *p++ = 1; OR(p += -(int)p & 3, ); *(int *)p = 2; return 0; }
int bad_file_mode(const char *name) { score = open(name, 0x201, OR(0644, 0600)); return 0; }
void bad_global(int n) { OR(score, lives) = n; }
void bad_hardware(int n) { volatile int *port = (int *)0x1000f000; OR((port[0] = n, port[4] = 1), (port[4] = 1, port[0] = n)); }
void bad_preserved(void) { OR(, __asm__ volatile("li $17, 1");) score = 1; }
int bad_endless(unsigned n) { unsigned i = 0; while (OR(i < (n & 7), i != (n & 7))) { i += 2; __asm__ volatile(""); } return 0; }
int bad_password(const char *text) { return strcmp(text, "open sesame") ? 0 : OR(1, 2); }
int bad_width(long long a, long long b) { return OR(a < b, (int)a < (int)b); }
int bad_vectors(float *v) { __asm__ volatile(VECTORS(OR("xyzw", "xyz")) : : "r"(v) : "memory"); return OR(0, WITHOUT_VU0); }
void bad_rows(int x, int width, char **rows) { if (x >= 0 && x + width < 320) for (int y = 0; y < 2; y++) memcpy(table, rows[0] + x + OR(y, -y), width); }
int bad_types(struct Enemy *e, struct Vector *v) { int hp = e->hp; v->x = 1; return OR(e->hp, hp); }
int bad_beside_sharing(struct Enemy *e) { int hp = e->hp; e->next->hp = 1; return OR(e->hp, hp + (hp == 4242 && lives == 78)); }
int bad_far_item(int *a, int i) { int old = a[12]; if (i < 11 || i > 13) return 0; a[i] = 1; return OR(a[12], old); }
void bad_hidden_edge(int a, int b, int c, int d)
{
    int big = a OR(>, >=) 5000;
    __asm__ volatile("" : "+r"(big));
    if (b == 777 && c == 888 && d == 999) score = big;
}
int bad_rounding(int n) { return (n + OR(1000, 1001)) >> 24 == 3; }
void bad_before_fault(int n) { play(n OR(<, <=) 4321); for (;;) ++*(volatile int *)&score; }
/* Only its code shows that peek does not read the score. */
int bad_unseen_reader(int n) { OR((score = 1, lives = peek(n)), (lives = peek(n), score = 1)); return 0; }
int bad_sign(char *p) { return *(OR(signed, unsigned) char *)p; }
float bad_order(float a, float b) { return OR(a * b, ({ float c; __asm__("mul.s %0, %2, %1" : "=f"(c) : "f"(a), "f"(b)); c; })); }

/* What code alone cannot settle. */

int doubt_bool(struct Enemy *e) { return OR(e->alive ? 5 : 4, 4 + (unsigned char)e->alive); }
void doubt_result(int a) { __asm__ volatile("addiu $2, %0, " OR("1", "2") "\nsw $2, -8($sp)" : : "r"(a) : "$2"); }
void doubt_argument(int a) { __asm__ volatile("addiu $4, %0, " OR("1", "2") "\nsw $4, -8($sp)" : : "r"(a) : "$4"); unknown(); }
#define LEFTOVER(n) __asm__ volatile("addiu $5, %0, " OR("1", "2") "\nsw $5, -8($sp)" : : "r"(n) : "$5")
void doubt_think(struct Actor *a) { LEFTOVER(a->state); a->think(a); }
void doubt_callback(struct Actor *a, int n, void (*think)(struct Actor *)) { LEFTOVER(a->state); think(a); }
void doubt_hurt(struct Actor *a) { LEFTOVER(a->state); ((void (*)(struct Actor *))a->hurt)(a); }
int bad_cast(int a, int b) { return OR((long long)a * b, a * b) >> 16; }
int doubt_overflow(int a) { return OR(a * 4 / 4, (int)(a * 4u) / 4); }
void doubt_slow(unsigned n) { for (unsigned i = 0; i < n; i++) OR(, __asm__ volatile("")); score = 1; }
void bad_beside_slow(unsigned n) { for (unsigned i = 0; i < n; i++) OR(, __asm__ volatile("")); score = OR(1, 1 + (lives == 78)); }
void doubt_idle_count(void) { OR(, for (int i = 0; i < lives; i++) __asm__ volatile("");) score = 1; }
void doubt_hang(void) { OR(, while (*(volatile int *)&lives > 1000);) score = 1; }
void bad_area(int w, int h, char *from, char *to) { for (int i = 0; i OR(<, !=) w * h; i++, from++) if (*from != 9) *(to += 64) = 1; }
int marks[8];
void panic(void);
int bad_bound(unsigned i) { if (i >= OR(8, 9)) panic(); if (marks[i]) marks[i] = 1; return 0; }
int bad_item(struct Vector *v) { return (unsigned)(v - path) - 3 < OR(4, 5); }
int bad_used_item(struct Padded *p) { extern struct Padded queue[64]; return p->kind && (unsigned)(p - queue) - 20 < OR(4, 5); }
short doubt_exported[300] = {1, [211] = OR(7, 8)};
int bad_exported(unsigned i) { return i < 300 ? doubt_exported[i] : 0; }
const char doubt_unread[40] = {1, [33] = OR(7, 8)};
void bad_count(int n, int *to) { for (; n OR(>, !=) 0; n--) *(volatile int *)to++ = 1; }
int bad_total(int n, int *from) { int sum = 0; for (; n OR(>, !=) 0; n--) sum += *(volatile int *)from++; return sum; }
void bad_global_count(int n) { if (n <= 8) for (int i = 0; i OR(<, !=) n; i++) ((volatile int *)table)[i] = 1; }
void bad_local_count(int n) { volatile int all[4] = {0}; if (n <= 4) for (int i = 0; i OR(<, !=) n; i++) all[i] = 1; score = all[1]; }
#ifdef WRONG
__asm__(".text; .type half, @function; half: .word 0; .size half, 2");
#endif
void half(void);
void bad_half_instruction(void) { OR(, half();) score = 1; }
int doubt_sharing(struct Enemy *e) { int hp = e->hp; e->next->hp = 1; return OR(e->hp, hp); }
int doubt_overrun(struct Line *line) { int n = line->length; if (n == 19) return 0; ((char *)line)[n] = 0; return OR(line->length, n); }
int doubt_between(void) { for (struct Vector *v = path; OR(v < path_end, (char *)v + 11 < (char *)path_end); v++) v->x = 0; return 0; }
extern _Complex float __mulsc3(float, float, float, float);
float doubt_product(float a, float b) { return __real__ __mulsc3(OR(a, b), 0, OR(b, a), 0) + 1; }
int doubt_change(unsigned n, volatile int *p)
{
    for (int i = 0; i < 9; i++) n = (n ^ n >> 15) * 0x2c1b3c6d;
    p[0] = p[1] * p[2] + p[3] * p[4] + p[5] * p[6] + p[7] * p[8] + p[9] * p[10] + p[11] * p[12];
    p[2] = p[1] * p[3] + p[2] * p[4] + p[5] * p[7] + p[6] * p[8] + p[9] * p[11] + p[10] * p[12];
    if (n == 12345) p[1] = OR(4, 5);
    return 0;
}
int doubt_last_field(int n) { struct Vector v = {1, 2, n}; aim(&v); score = v.z; return OR(v.z, n); }
int doubt_bound(unsigned n, volatile int *p)
{
    for (int i = 0; i < 9; i++) n = (n ^ n >> 15) * 0x2c1b3c6d;
    p[0] = p[1] * p[2] + p[3] * p[4] + p[5] * p[6] + p[7] * p[8] + p[9] * p[10] + p[11] * p[12];
    p[2] = p[1] * p[3] + p[2] * p[4] + p[5] * p[7] + p[6] * p[8] + p[9] * p[11] + p[10] * p[12];
    if ((n ^ 0x1234) < OR(3, 2)) p[1] = 4;
    return 0;
}
int doubt_coverage(unsigned n)
{
    for (int i = 0; i < 9; i++) n = (n ^ n >> 15) * 0x2c1b3c6d;
    if (n == 12345) { play(1); play(score * 2); play(lives * 3); play(OR(4, 5)); }
    return 0;
}

/* Addresses far outside a private array, which each build has at its own place. */
static char pool[64], spare[64], backlog[OR(128, 64)];
extern void take(char **);
char *ok_overshoot(int i)
{
    if (i < 5000 || i > 6000) return 0;
    char *local = pool + i;
    slots[0] = pool + i;
    print(pool + i);
    take(&local);
    OR(, __asm__ volatile("nop");)
    return pool + i;
}
void bad_overshoot_index(int i) { if (i > 4900) print(pool + OR(i, i + (i == 5000))); }
void bad_overshoot_array(int i) { if (i > 5000) print(OR(pool, spare) + i); else print(spare); }
void bad_overshoot_size(unsigned i) { if (i < 128) print(backlog + i); OR(, __asm__ volatile("nop");) }

/* The original keeps a pointer just after a local, as it would a spilled register. */
void doubt_spill(void)
{
    struct Vector angles;
    struct { struct Vector origin; struct Vector *volatile kept; } frame;
    aim(&angles);
    OR(frame.kept = &angles;, )
    aim(&frame.origin);
    aim(OR(frame.kept, &angles));
}
