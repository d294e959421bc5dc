# Builds the tests' executables with Debian 12's gcc-mipsel-linux-gnu and gcc-mips-linux-gnu.

all: arguments.elf guest.elf effects.elf functions.elf rare.elf unseen.elf ps1.elf ps1-low.elf n64.elf
all: arithmetic-ps1.o arithmetic-ps2.o arithmetic-n64.o

define for_ps2
	mipsel-linux-gnu-gcc -march=r5900 -mabi=eabi -mgp64 -mlong32 -msingle-float -mno-llsc \
		-mno-abicalls -fno-pic -G0 -O2 -fno-inline -fno-ipa-ra -fno-optimize-sibling-calls -ffreestanding \
		-ffp-contract=off -fno-ident -Wall -Werror -nostdlib -static -e fill \
		-Wl,--build-id=none,-z,max-page-size=16,-Ttext-segment=0x100000 $< -o $@
	chmod -x $@
endef

%.elf: %.c Makefile
	$(for_ps2)

%.elf: %.s Makefile
	$(for_ps2)

START = 0x80010000
ps1-low.elf: START = 0x10000
ps1.elf ps1-low.elf arithmetic-ps1.o: CC = mipsel-linux-gnu-gcc -march=r3000 -msoft-float
n64.elf arithmetic-n64.o: CC = mips-linux-gnu-gcc -march=vr4300 -mabi=32 -mfp32
ps1.elf ps1-low.elf n64.elf: consoles.c Makefile
	$(CC) -mno-abicalls -fno-pic -G0 -O2 -fno-inline -fno-ipa-ra -ffreestanding -fno-ident -Wall -Werror \
		-nostdlib -static -e mix -Wl,--build-id=none,-z,max-page-size=16,-Ttext-segment=$(START) $< -o $@
	chmod -x $@

arithmetic-ps2.o: CC = mipsel-linux-gnu-gcc -march=r5900 -mabi=eabi -mgp64 -mlong32 -msingle-float -mno-llsc
arithmetic-%.o: arithmetic.c Makefile
	$(CC) -mno-abicalls -fno-pic -G0 -O2 -ffreestanding -ffp-contract=off -fno-ident -Wall -Werror -c $< -o $@
