MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 1M
}

ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.*) *(.rodata .rodata.*) } > flash
  .data : ALIGN(4) { data_start = .; *(.data .data.*) data_end = .; } > ram AT > flash
  .bss (NOLOAD) : { bss_start = .; *(.bss .bss.*) bss_end = .; } > ram
  /DISCARD/ : { *(.ARM.exidx*) }
  data_image = LOADADDR(.data);
  __heap_start = ALIGN(bss_end, 8);
  stack_top = ORIGIN(ram) + LENGTH(ram);
  __heap_end = stack_top - 64K;
}
