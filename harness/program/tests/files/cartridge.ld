/* As an N64 decompilation links: a header, boot code, assets, and two overlays at mapped addresses. */
ENTRY(start)
SECTIONS {
  .header 0 : { *(.header) }
  .boot 0xa4000040 : { *(.boot) }
  .main 0x80000400 : { *(.text) *(.data) }
  .assets 0x0a000000 : { *(.assets) }
  .town 0x7f000000 : AT(0x10000) { *(.town) }
  .cave 0x7f000000 : AT(0x20000) { *(.cave) }
  /DISCARD/ : { *(*) }
}
