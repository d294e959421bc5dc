/* A library with two versions of a function, data, thread-local data and a constructor. */
__asm__(".symver old_answer, answer@V1");
__asm__(".symver new_answer, answer@@V2");
int old_answer(void) { return 1; }
int new_answer(void) { return 2; }

int order = 7;
__thread int counter = 40;

__attribute__((constructor)) static void start(void) { order = order * 10 + 1; }

int __triple(int x) { return 3 * x; }
int triple(int x) __attribute__((weak, alias("__triple")));
int triplef64(int x) __attribute__((weak, alias("__triple")));
