/* `left - 48` is the address of `lead`. With -DWRONG, `right` lies there and is used instead. */

#ifdef WRONG
#define OR(original, rebuilt) rebuilt
#else
#define OR(original, rebuilt) original
#endif

/* C does not fix the order of variables. */
#define OBJECT(name, size, byte) ".type " #name ", @object\n" #name ": .fill " #size ", 1, " #byte "\n.size " #name ", " #size "\n"
#define LEFT OBJECT(left, 64, 2)
#define RIGHT OBJECT(right, 64, 3)
__asm__(".pushsection .data\n" OBJECT(lead, 48, 0) OR(LEFT RIGHT, RIGHT LEFT) ".popsection");

extern char left[], right[];
extern void print(const char *);

#define BIASED(name) char *name = OR(left, right) - 48; __asm__("" : "+r"(name))
void passed(unsigned i) { BIASED(table); if (i - 52 < 32) print(table + i); }
void passed_by_other_code(unsigned i) { BIASED(table); OR(, __asm__ volatile("nop");) if (i - 52 < 32) print(table + i); }
int loaded(unsigned i) { BIASED(table); return i - 52 < 32 ? table[i] : 0; }
