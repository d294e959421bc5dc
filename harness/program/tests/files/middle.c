/* A stripped library that needs libbase.so, and was linked when it had only its first version. */
__asm__(".symver answer, answer@V1");
int answer(void);
extern int order;
extern __thread int counter __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void start(void) { order = order * 10 + 2; }

int first_answer(void) { return answer(); }
int peek(void) { return counter; }
