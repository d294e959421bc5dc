# Builds the tests' files with Debian 12's gcc-mipsel-linux-gnu.

MAKEFLAGS += --no-builtin-rules
CC := mipsel-linux-gnu-gcc -ffreestanding -ffp-contract=off -fno-ident -fno-strict-aliasing -fno-ipa-icf -Wall -Werror -Wno-unused -Wno-array-bounds
PS2 := -march=r5900 -mabi=eabi -mgp64 -mlong32 -msingle-float -mno-llsc -mno-abicalls -fno-pic
LINK := -nostdlib -static -e triple -Wl,--build-id=none,-z,max-page-size=16

original := $(PS2) -O2 -G0
small := $(PS2) -Os -G8
plain := $(PS2) -O0 -G0 -Wno-maybe-uninitialized
wrong := $(original) -DWRONG
typed := $(wrong) -g -gz -ffile-prefix-map=$(CURDIR)=. -gno-record-gcc-switches
pic := -march=mips32 -mfp32 -fPIC -O2
pic-wrong := $(pic) -DWRONG

OBJECTS := $(addsuffix .o,original small plain wrong typed pic pic-wrong)

ps1 := -march=r3000 -msoft-float
n64 := -EB -march=vr4300 -mabi=32 -mfp32
CONSOLES := $(foreach it,ps1 n64,$(it).o $(it)-plain.o $(it)-wrong.o)

all: $(OBJECTS) $(CONSOLES) bias.o bias-wrong.o game.elf moved.elf mirrored.elf wrong.elf retail.elf

$(OBJECTS): %.o: traps.c Makefile
	$(CC) $($*) -c $< -o $@

$(CONSOLES): %.o: consoles.c Makefile
	$(CC) $($(firstword $(subst -, ,$*))) -mno-abicalls -fno-pic -G0 $(if $(findstring plain,$*),-O0,-O2) \
		$(if $(findstring wrong,$*),-DWRONG) -c $< -o $@

bias.o bias-wrong.o: bias.c Makefile
	$(CC) $(if $(findstring wrong,$@),$(wrong),$(original)) -c $< -o $@

game.elf: original.o rest.c
	$(CC) $(original) $(LINK) -Wl,-Ttext-segment=0x100000 $^ -o $@ && chmod -x $@

moved.elf: rest.c original.o
	$(CC) $(original) $(LINK) -Wl,-Ttext-segment=0x107f00 $^ -o $@ && chmod -x $@

mirrored.elf: original.o rest.c
	$(CC) $(original) $(LINK) -Wl,-Ttext-segment=0x20100000 $^ -o $@ && chmod -x $@

# As many games are: one section for code and data, and no symbols.
retail.elf: small.o rest.c retail.ld
	$(CC) $(small) $(LINK) -Wl,-N,--no-warn-rwx-segments,-T,retail.ld small.o rest.c -o $@ && chmod -x $@
	mipsel-linux-gnu-nm -g $@ | awk '{ print $$3 " = 0x" $$1 ";" }' > retail.txt
	mipsel-linux-gnu-strip $@

wrong.elf: rest.c wrong.o
	$(CC) $(original) $(LINK) -Wl,-Ttext-segment=0x100000 $^ -o $@ && chmod -x $@
