/* An original with effects that a suite may forget. */

struct Pair {
    int kind, value;
} pair, pairs[3];
int shown, debug_calls, debug_last, busy;

void fill(int *words, int count)
{
    while (count--)
        words[count] = count + 1;
}

void set_pair(int n)
{
    pair.kind = 1;
    pair.value = n;
}

void set_pairs(int n)
{
    pairs[n % 3].value = n;
}

void show(int n)
{
    shown = n;
}

void show_and_count(int n)
{
    shown = n;
    debug_calls++;
    debug_last = n;
}

void toggle(void)
{
    busy ^= 1;
}

void poke(int *pointer, int n)
{
    *pointer = n;
}

__attribute__((noipa)) int roll(int *pointer)
{
    return *pointer;
}

int roll_if_odd(int n)
{
    if (n & 1)
        roll(&shown);
    return n;
}

float half(float x)
{
    return x * 0.5f;
}

float half_of_half(float x)
{
    return half(half(x));
}

int second(int unused, int n)
{
    return n;
}

void send(int n)
{
    shown = n;
    roll(&shown);
    if (n == 100)
        shown = 0;
}

int flush_cache(int n)
{
    __asm__ volatile("li $3, 100; syscall" ::: "$2", "$3");
    return n;
}

void poke_twice(int *pointer, int n)
{
    pointer[0] = pointer[2] = n;
}

void change_bits(volatile int *pointer, int kept, int set)
{
    *pointer = (*pointer & kept) | set;
}
