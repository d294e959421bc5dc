SECTIONS {
  .main 0x100000 : AT(0) { *(.main) }
  .town 0x400000 : AT(0x100) { *(.town) }
  .town_bss (NOLOAD) : { *(.town_bss) }
  .cave 0x400000 : AT(0x200) { *(.cave) }
  .after 0x400020 : AT(0x300) { *(.after) }
  aee.bin 0x600000 : AT(0x400) { *(aee.bin) }
  aew.bin 0x600000 : AT(0x500) { *(aew.bin) }
  /DISCARD/ : { *(*) }
}
