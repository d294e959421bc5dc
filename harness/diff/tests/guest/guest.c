/* The original that the tests compare with. */

struct Tank {
    int level;
    float heat;
} tank;
int limit = 200;
unsigned state = 1;

int roll(void)
{
    state = state * 69069 + 1;
    return state >> 16;
}

void beep(void)
{
    *(volatile int *)0x1000f200 = 1;
}

void fill(int amount)
{
    tank.level += amount;
    if (amount < 0)
        beep();
    if (tank.level > limit)
        tank.level = limit;
}

void warm(float factor)
{
    tank.heat = tank.heat * factor + 1.1f;
}

void drain(void)
{
    beep();
    tank.level -= roll() % 16;
}

void mix(struct Tank *other)
{
    other->level += tank.level;
}

int peek(int *pointer)
{
    return *pointer;
}

void spin(void)
{
    for (;;)
        ;
}
