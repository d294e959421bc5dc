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
