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

float blend(float a, float b, const float *t) { return PICK(a, b) + (b - a) * *t; }

#ifdef __mips_soft_float
/* Without the nop, the sum has the pointer rather than what it points to. */
__asm__(".text; .globl late; .type late, @function; late: .set noreorder; move $2, $4; lw $2, 0($4);"
        PICK("nop;", "") "addu $2, $2, $5; jr $31; nop; .set reorder; .size late, . - late");

void set_depth(int depth) { __asm__ volatile("ctc2 %0, $" PICK("7", "6") : : "r"(depth)); }
#endif
