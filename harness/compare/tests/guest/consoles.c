/* What differs on the PS1 and the N64: byte order, pairs of registers, the load delay and the GTE. */

struct Unit { short hp; unsigned char kind : 3, mode : 5; signed char speed; };

#ifdef WRONG
#define PICK(right, wrong) wrong
#else
#define PICK(right, wrong) right
#endif

int heal(struct Unit *unit, int by) {
    unit->hp += by * unit->speed;
    return PICK(unit->kind, unit->mode & 7);
}

long long share(long long total, int parts) { return total / (parts | 1) + PICK(0, 1); }

int is_last(int n) { return n % 1000 == 999 PICK(, && n < 2000000); }

float blend(float a, float b, const float *t) { return PICK(a, b) + (b - a) * *t; }

#ifndef __mips_soft_float
#ifdef __OPTIMIZE__
#define sqrtf(x) ({ float root; __asm__("sqrt.s %0, %1" : "=f"(root) : "f"(x)); root; })
#else
extern float sqrtf(float);
#endif
float length(float x) { return sqrtf(x * x + PICK(1, 2)); }
#else
/* Without the nop, the sum has the pointer rather than what it points to. */
__asm__(".text; .globl late; .type late, @function; late: .set noreorder; move $2, $4; lw $2, 0($4);"
        PICK("nop;", "") "addu $2, $2, $5; jr $31; nop; .set reorder; .size late, . - late");

void set_depth(int depth) { __asm__ volatile("ctc2 %0, $" PICK("7", "6") : : "r"(depth)); }

/* The matrix is whatever the caller left in the GTE. */
int project(const short *vertex, int *screen) {
    int depth;
    __asm__ volatile("lwc2 $0, 0(%0); lwc2 $1, 4(%0); nop; nop; cop2 " PICK("0x0180001", "0x0100001") : : "r"(vertex) : "memory");
    __asm__ volatile("swc2 $14, 0(%1); mfc2 %0, $19; nop" : "=r"(depth) : "r"(screen) : "memory");
    return depth > 100 ? depth >> 2 : -1;
}

/* The register keeps only 16 bits, and is left as it was found. */
int borrow(void) {
    int old;
    __asm__ volatile("cfc2 %0, $27; nop" PICK("", "; ctc2 $0, $27; ctc2 %0, $27") : "=r"(old));
    return old;
}

extern void draw(void);
void set_late(int depth) {
    PICK(, draw();)
    __asm__ volatile("ctc2 %0, $7" : : "r"(depth));
    PICK(draw();, )
}
#endif
