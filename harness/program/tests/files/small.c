static volatile int calls;

__attribute__((noipa)) static int helper(int x) { return x + calls++; }

int twice(int x) { return 2 * helper(x); }
