/* Calls KERNEL(n) for each n on standard input, and prints its checksum and time in seconds. */
#include <stdio.h>
#include <time.h>

unsigned KERNEL(int n);

int main(void) {
    for (int n; scanf("%d", &n) == 1;) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        unsigned sum = KERNEL(n);
        clock_gettime(CLOCK_MONOTONIC, &end);
        printf("%u %.9f\n", sum, (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) * 1e-9);
        fflush(stdout);
    }
}
