/* An original whose effects and inputs leave no trace in the memory that a test knows. */

int combo, depth, counter = 1, neighbour = 1;

int fill(int x)
{
    combo = 0;
    return x;
}

int nested(int x)
{
    ++*(volatile int *)&depth;
    --*(volatile int *)&depth;
    return x;
}

int damage(int *enemy, int x)
{
    return enemy[0] - x + enemy[31];
}

int three(int a, int b, int mode)
{
    return mode ? a - b : a + b;
}

__attribute__((noipa)) void copy(void *to, const void *from, int size)
{
    __asm__ volatile("" : : "r"(to), "r"(from), "r"(size));
}

int keep(int *to, int x)
{
    copy(to, &x, 4);
    return x;
}

int tick(int x)
{
    counter++;
    neighbour = x;
    return x;
}

int flags, mode, busy;
struct Actor {
    unsigned char alive : 1, dirty : 1, seen : 1, count : 5;
} actor;

int clear_flag(int x)
{
    flags &= ~1;
    return x;
}

int clear_flags(int mask)
{
    flags &= ~mask;
    return mask;
}

int borrow(int x)
{
    int saved = *(volatile int *)&mode;
    *(volatile int *)&mode = x;
    *(volatile int *)&mode = saved;
    return x;
}

int hold(int x)
{
    *(volatile int *)&busy = 1;
    *(volatile int *)&busy = 0;
    return x;
}

/* It never ends unless `mode` is zero. */
int wait(int x)
{
    while (*(volatile int *)&mode)
        ;
    *(volatile int *)&mode = mode;
    return x;
}

int revive(struct Actor *it, int x)
{
    it->alive = x;
    return x;
}

int touch(struct Actor *it, int x)
{
    it->alive = x;
    it->dirty = x >> 1;
    it->seen = x >> 2;
    return x;
}

int clean(struct Actor *it, int x)
{
    it->count++;
    it->dirty = 0;
    return x;
}

/* lqc2 $vf1, 0(a0) */
__attribute__((noipa)) void load_vector(const int *vector)
{
    __asm__ volatile(".word 0xd8810000" : : "r"(vector));
}

/* sqc2 $vf1, 0(a0) */
__attribute__((noipa)) void store_vector(int *vector)
{
    __asm__ volatile(".word 0xf8810000" : : "r"(vector) : "memory");
}

void load_unless(const int *vector, int skip)
{
    if (!skip)
        load_vector(vector);
}

void copy_vector(int *to, const int *from)
{
    load_vector(from);
    store_vector(to);
}

void (*volatile storing)(int *) = store_vector;

void copy_indirectly(int *to, const int *from)
{
    load_vector(from);
    storing(to);
}

/* vnop */
void idle_vu0(void)
{
    __asm__ volatile(".word 0x4a0002ff");
}

/* newlib keeps the state of `rand` here. */
long long reent[32];
void *_impure_ptr = reent;

int unless_marked(int *enemy)
{
    return enemy[1] == 9 ? 0 : enemy[0];
}

long long widen(int x)
{
    return (long long)x << 32 | (unsigned)x;
}

int difficulty, bonus;

int scaled(int x)
{
    return (difficulty ? 3 * x : x) + counter + bonus;
}
