/* A program that needs both libraries. */
int answer(void), first_answer(void);
extern int order;
extern __thread int counter;
static __thread int total = 100;

__attribute__((constructor)) static void start(void) { order = order * 10 + 3; }

int answers(void) { return 10 * first_answer() + answer(); }
int started(void) { return order; }
int count(void) { return ++counter; }
int add_to_total(int x) { return total += x; }
