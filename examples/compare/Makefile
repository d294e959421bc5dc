# Builds the example's objects with Debian 12's gcc-mipsel-linux-gnu.

CC := mipsel-linux-gnu-gcc -march=r5900 -mabi=eabi -mgp64 -mlong32 -msingle-float -mno-llsc \
	-mno-abicalls -fno-pic -G0 -O2 -fno-if-conversion -ffreestanding -fno-ident -Wall -Werror

all: expected/enemy.o build/enemy.o

expected/enemy.o: game.c Makefile
	$(CC) -c $< -o $@

build/enemy.o: src/enemy.c ctx.c Makefile
	$(CC) -c $< -o $@
