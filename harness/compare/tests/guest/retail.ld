SECTIONS {
    . = 0x100000;
    main : { *(.text*) *(.rodata*) *(.data*) _gp = . + 0x7ff0; *(.sdata*) *(.lit4) }
    .bss : { *(.sbss*) *(.scommon) *(.bss*) }
    /DISCARD/ : { *(.MIPS.abiflags) }
}
