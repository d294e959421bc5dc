# Builds the tutorial's executable with Debian 12's gcc-mipsel-linux-gnu.

game.elf: game.c first.c Makefile
	mipsel-linux-gnu-gcc -march=r5900 -mabi=eabi -mgp64 -mlong32 -msingle-float -mno-llsc \
		-mno-abicalls -fno-pic -G0 -O2 -fno-inline -fno-optimize-sibling-calls -ffreestanding \
		-ffp-contract=off -fno-ident -Wall -Werror -nostdlib -static -e enemy_hit \
		-Wl,--build-id=none,-z,max-page-size=16,-Ttext-segment=0x100000 game.c first.c -o $@
	chmod -x $@
