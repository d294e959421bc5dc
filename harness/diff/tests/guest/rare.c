/* Functions that each give 1 for inputs that uniform draws all but never meet. */

int constant(unsigned a, unsigned b) { return a == 0x5eed1234; }
int sum(unsigned a, unsigned b) { return a + b == 0xcafef00d; }
int mixed(unsigned a, unsigned b) { return ((a * 2654435761u) ^ b) == 0x600dcafe; }
int nested(unsigned a, unsigned b) { return a >> 12 == 0xabcde && b - a == 77777; }
int window(float x) { return x * 3.0f > 100.001f && x * 3.0f < 100.02f; }
int at_most(int a) { return a <= 7654321; }

__attribute__((noipa)) static int same(int n) { return n; }

int table(unsigned a, unsigned b) {
    switch (a - 900000) {
    case 0: return same(0) * 2;
    case 1: return same(0) * 3;
    case 2: return same(4) - 4;
    case 3: return same(0) + 1;
    case 4: return same(0) << 4;
    case 5: return same(5) ^ 5;
    case 6: return same(6) & 1;
    default: return 0;
    }
}

int step;

int sequence(unsigned key, unsigned b) {
    static const unsigned keys[] = {70001, 70001, 123456789, 5, 0xfedcba98};
    step = key == keys[step] ? step + 1 : 0;
    if (step < 5)
        return 0;
    step = 0;
    return 1;
}

/* A sparse switch as compilers write it: only its ends are compared. */
int bit_test(unsigned a, unsigned b) {
    int low = same(a) >= 77000000, high = same(a) < 77000030;
    return low && high && same(1 << 19) >> (a - 77000000) & 1;
}

/* Only hundreds of the largest requests in a row use the pool up. */
int pool(unsigned a, unsigned b) {
    step += a >> 20;
    return step > 1200000;
}

/* A number that is typed a digit at a time. */
int typed(unsigned a, unsigned b) {
    static int digits;
    if (digits == 6 || a >> 24 > 9)
        return step = digits = 0;
    step = step * 10 + (a >> 24);
    return ++digits == 6 && same(step) <= 583417 && same(step) >= 583417;
}

/* No comparison leads the way to what is special here. */
unsigned less_lowest_bit(unsigned n) { return n & (n - 1); }

/* The entry point. */
void fill(void) {}
