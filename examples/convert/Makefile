# An image converter made of the stb libraries, from Debian's libstb-dev. To tune it:
#   hone tune --goal size --budget 20s -- make CC=hone-cc
CFLAGS = -Oz -fno-asynchronous-unwind-tables
LDLIBS = -lm
STB = /usr/include/stb

# With these files, a changed hone.lock rebuilds the objects.
CPPFLAGS = -MMD

convert: convert.o stb_image.o stb_image_write.o

stb_image.o: CPPFLAGS += -DSTB_IMAGE_IMPLEMENTATION
stb_image_write.o: CPPFLAGS += -DSTB_IMAGE_WRITE_IMPLEMENTATION
stb_%.o: $(STB)/stb_%.h
	$(CC) $(CFLAGS) $(CPPFLAGS) -x c -c $< -o $@

# Any bytes make a picture, and the lossless formats must give them back.
check: convert
	mkdir -p pictures
	{ echo 'P6 128 128 255'; head -c 49152 $(STB)/stb_image.h; } > pictures/original.ppm
	./convert pictures/original.ppm pictures/direct.bmp
	./convert pictures/original.ppm pictures/lossless.png
	./convert pictures/lossless.png pictures/lossless.tga
	./convert pictures/lossless.tga pictures/lossless.bmp
	cmp pictures/direct.bmp pictures/lossless.bmp
	./convert pictures/original.ppm pictures/lossy.jpg
	./convert pictures/lossy.jpg pictures/lossy.bmp

clean:
	rm -rf convert *.o *.d pictures

.PHONY: check clean
-include $(wildcard *.d)
