/* Uses every kind of relocation that compilers write for C. */

extern int twice(int), missing(int), absent;
extern int unwanted(void) __attribute__((weak));

int small = 7;
int shared;
static int large[10000];
static const char *const words[] = {"one", "three"};

int mixed(int n)
{
    large[9999] = n;
    shared += small;
    switch (n) {
    case 0: return small;
    case 1: return twice(shared);
    case 2: return words[shared & 1][1];
    case 3: return ((volatile int *)large)[9999] * 100;
    case 4: return missing(1);
    case 5: return absent;
    case 6: return unwanted ? 1 : 2;
    default: return -1;
    }
}
