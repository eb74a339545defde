# A data logger for the Cortex-M3 of Arm's MPS2 board, with picolibc, LTO and a linker script.
#   make run && hone tune --check 'make run' -- make && make run
CC = hone-cc
PICOLIBC = /usr/lib/picolibc/arm-none-eabi
LIBGCC = $(shell arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -print-libgcc-file-name)

CFLAGS = --target=thumbv7m-none-eabi -mcpu=cortex-m3 -fshort-enums -Oz -flto -MMD \
  -ffunction-sections -fdata-sections -isystem $(PICOLIBC)/include -idirafter /usr/include/stb
LDFLAGS = -fuse-ld=lld -nostdlib -T board.ld -Wl,--gc-sections -L$(PICOLIBC)/lib/thumb/v7-m/nofp
OBJECTS = libraries.o logger.o startup.o

firmware.elf: $(OBJECTS) board.ld
	$(CC) $(CFLAGS) $(LDFLAGS) $(OBJECTS) -lc $(LIBGCC) -o $@

.PHONY: run clean
run: firmware.elf
	qemu-system-arm -machine mps2-an385 -nographic -monitor none -nic none -semihosting -kernel $<

clean:
	rm -f firmware.elf *.o *.d

-include $(OBJECTS:.o=.d)
