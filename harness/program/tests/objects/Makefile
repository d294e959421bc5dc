# Builds the tests' objects with Debian 12's gcc-mipsel-linux-gnu.

CC := mipsel-linux-gnu-gcc -c -O2 -fcommon -ffreestanding -fno-ident -Wall -Werror
PS2 := -march=r5900 -msingle-float -mno-llsc -mno-abicalls -fno-pic
eabi := $(PS2) -mabi=eabi -mgp64 -mlong32 -G8
n32 := $(PS2) -mabi=n32 -G0
pic := -march=mips32 -mfp32 -fPIC

all: eabi.a n32.a pic.a little.o big.o

%.a: parts.c twice.c Makefile
	$(CC) $($*) parts.c -o $*-parts.o
	$(CC) $($*) twice.c -o $*-twice.o
	rm -f $@ && mipsel-linux-gnu-ar rcD $@ $*-parts.o $*-twice.o && rm $*-parts.o $*-twice.o

little.o: parts.c Makefile
	$(CC) $(pic) $< -o $@

big.o: parts.c Makefile
	$(CC) $(pic) -EB $< -o $@
