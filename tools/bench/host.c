/* Serves KERNEL as fixtures/kernels/linux.c does, though without a use for the address. */
#include <time.h>
#include <unistd.h>

unsigned KERNEL(int n);

static unsigned nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(void) {
    for (int request[2]; read(0, request, sizeof request) == sizeof request;) {
        unsigned start = nanoseconds(), sum = KERNEL(request[1]);
        unsigned reply[2] = {sum, nanoseconds() - start};
        if (write(1, reply, sizeof reply) != sizeof reply) return 1;
    }
}
