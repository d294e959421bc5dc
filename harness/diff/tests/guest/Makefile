# Builds the tests' executables with Debian 12's gcc-mipsel-linux-gnu.

all: guest.elf effects.elf functions.elf rare.elf unseen.elf

%.elf: %.c Makefile
	mipsel-linux-gnu-gcc -march=r5900 -mabi=eabi -mgp64 -mlong32 -msingle-float -mno-llsc \
		-mno-abicalls -fno-pic -G0 -O2 -fno-inline -fno-ipa-ra -fno-optimize-sibling-calls -ffreestanding \
		-ffp-contract=off -fno-ident -Wall -Werror -nostdlib -static -e fill \
		-Wl,--build-id=none,-z,max-page-size=16,-Ttext-segment=0x100000 $< -o $@
	chmod -x $@
