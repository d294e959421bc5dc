# The linked files of the loader's tests, built with Debian 12's gcc-mipsel-linux-gnu.
CC := mipsel-linux-gnu-gcc -O2 -fno-ident -nostdlib -Wl,--build-id=none,-z,max-page-size=16
PIC := $(CC) -march=mips32r2 -fPIC -shared
PLAIN := -mno-abicalls -fno-pic -static
PS2 := $(CC) $(PLAIN) -march=r5900 -mabi=eabi -mgp64 -mlong32 -msingle-float -mno-llsc
R3000 := $(CC) $(PLAIN) -march=r3000 -mfp32 -e twice

all: libbase.so libmiddle.so libgame.so game.elf overlays.elf overlays.map fp64.elf \
		fp64-bare.elf far-flags.elf mdebug.elf r3000.o r3000-soft.elf r3000-low.elf r3000-high.elf \
		cartridge.elf
	chmod -x $^

libbase.so: base.c base.versions
	$(PIC) $< -Wl,--version-script=base.versions,-soname,$@ -o $@

libmiddle.so: middle.c libbase.so
	$(PIC) $^ -Wl,-soname,$@ -s -o $@

libgame.so: game.c libmiddle.so libbase.so
	$(PIC) $^ -o $@

game.elf: game.c libmiddle.so libbase.so
	$(CC) -march=mips32r2 -fno-pic -no-pie -mplt $^ -Wl,-e,count,--allow-shlib-undefined -o $@

overlays.elf overlays.map &: overlays.s overlays.ld
	$(PS2) -c $< -o overlays.o
	mipsel-linux-gnu-ld -n -T overlays.ld --no-check-sections overlays.o -Map overlays.map -o overlays.elf
	rm overlays.o

fp64.elf: small.c
	$(CC) $(PLAIN) -march=mips32r2 -mfp64 $< -e twice -o $@

fp64-bare.elf: fp64.elf
	mipsel-linux-gnu-objcopy -R .MIPS.abiflags $< $@

far-flags.elf: small.c
	$(PS2) $< -Wl,-Ttext-segment=0x10000000,-Ttext=0x100000 -e twice -o $@

mdebug.elf: small.c
	$(PS2) $< -pipe -Wa,-mdebug -Wl,-Ttext-segment=0x100000,-x -e twice -o $@

r3000.o: small.c
	$(R3000) -c $< -o $@

r3000-soft.elf: small.c
	$(R3000) -msoft-float $< -o $@

r3000-low.elf: small.c
	$(R3000) $< -o $@

r3000-high.elf: small.c
	$(R3000) $< -Wl,-Ttext=0x80010000 -o $@

cartridge.elf: cartridge.s cartridge.ld
	$(CC) $(PLAIN) -EB -march=vr4300 -mabi=32 $< -Wl,-T,cartridge.ld,--no-check-sections -o cartridge.tmp
	mipsel-linux-gnu-objcopy --wildcard -N '*.o' cartridge.tmp $@
	rm cartridge.tmp
