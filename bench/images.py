"""Images of noise, in the formats and variants that stb_image reads but stb cannot write."""

import random
import struct
import zlib

from archives import lzw, pack_bits

WIDTH, HEIGHT = 24, 13
PIXELS = WIDTH * HEIGHT
# First column, first row and the steps between them, for each pass of an interlaced PNG.
ADAM7 = (
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
)
PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
PNG_DEPTHS = {0: (1, 2, 4, 8, 16), 2: (8, 16), 3: (1, 4, 8), 4: (8, 16), 6: (8, 16)}


def noise(size: int) -> bytes:
    return random.Random(size).randbytes(size)


def png(colour: int, depth: int, interlaced: bool) -> bytes:
    def chunk(name: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    rows = b""
    for x, y, x_step, y_step in ADAM7 if interlaced else ((0, 0, 1, 1),):
        size = (len(range(x, WIDTH, x_step)) * PNG_CHANNELS[colour] * depth + 7) // 8
        for row in range(y, HEIGHT, y_step):
            rows += bytes([(row + depth) % 5]) + noise(size + row)[:size]
    transparency = {0: bytes(2), 2: bytes(6), 3: noise(2)}
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">II5B", WIDTH, HEIGHT, depth, colour, 0, 0, interlaced))
        + (chunk(b"PLTE", noise(3 << depth)) if colour == 3 else b"")
        + (chunk(b"tRNS", transparency[colour]) if interlaced and colour in transparency else b"")
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


def gif() -> bytes:
    image = b"GIF89a" + struct.pack("<HH3B", WIDTH, HEIGHT, 0x87, 1, 0) + noise(768)
    for frame in range(3):
        pixels = bytes(byte & 7 for byte in noise(PIXELS + frame)[:PIXELS])
        codes = pack_bits([(256, 9), *lzw(pixels, 258, 12), (257, 9)])
        image += struct.pack("<4BH2B", 0x21, 0xF9, 4, frame << 2 | 1, 10, 3, 0)
        image += struct.pack("<B4H2B", 0x2C, 0, 0, WIDTH, HEIGHT, 0x40 * (frame & 1), 8)
        image += bytes([len(codes)]) + codes + b"\0"
    return image + b";"


def bmp(depth: int) -> bytes:
    palette = noise(4 << depth) if depth <= 8 else b""
    pixels = noise((WIDTH * depth + 31) // 32 * 4 * HEIGHT)
    start = 54 + len(palette)
    header = struct.pack(
        "<2s4I2i2H24x", b"BM", start + len(pixels), 0, start, 40, WIDTH, HEIGHT, 1, depth
    )
    return header + palette + pixels


def tga(depth: int, mapped: bool) -> bytes:
    palette = (1, 1, 0, 256, depth) if mapped else (0, 2, 0, 0, 0)
    header = struct.pack("<x2B2HB4x2HBx", *palette, WIDTH, HEIGHT, 8 if mapped else depth)
    return header + noise(1024 + 4 * PIXELS)


def psd(depth: int, packed: bool) -> bytes:
    header = struct.pack(">4sH6xH2I2H12xH", b"8BPS", 1, 4, HEIGHT, WIDTH, depth, 3, packed)
    if not packed:
        return header + noise(4 * PIXELS * depth // 8)
    row = bytes([WIDTH - 9]) + noise(WIDTH - 8) + bytes([257 - 8, 99])
    return header + bytes(8 * HEIGHT) + row * 4 * HEIGHT


def pic() -> bytes:
    header = b"\x53\x80\xf6\x34" + bytes(84) + b"PICT" + struct.pack(">2H8x", WIDTH, HEIGHT)
    # Red is plain, green is in runs, and blue and alpha are a mixture.
    packets = bytes([1, 8, 0, 0x80, 1, 8, 1, 0x40, 0, 8, 2, 0x30])
    row = noise(WIDTH) + bytes([WIDTH, 7, 127 + WIDTH - 4, 1, 2, 3]) + noise(8)
    return header + packets + row * HEIGHT


def progressive_jpeg(sampling: int) -> bytes:
    """Each Huffman table is complete, so any bits decode."""

    def segment(marker: int, data: bytes) -> bytes:
        return struct.pack(">2BH", 0xFF, marker, len(data) + 2) + data

    def scan(components: bytes, first: int, last: int, bits: int) -> bytes:
        selectors = b"".join(bytes([component, 0]) for component in components)
        header = bytes([len(components)]) + selectors + bytes([first, last, bits])
        return segment(0xDA, header) + noise(999 + bits).translate(None, b"\0\xff")

    lengths = bytes([0, 4]) + bytes(14)
    components = bytes([3, 1, sampling, 0, 2, 0x11, 0, 3, 0x11, 0])
    return (
        b"\xff\xd8"
        + segment(0xDB, b"\0" + bytes(range(1, 65)))
        + segment(0xC2, struct.pack(">B2H", 8, HEIGHT, WIDTH) + components)
        + segment(0xC4, b"\x00" + lengths + bytes([0, 1, 2, 3]))
        + segment(0xC4, b"\x10" + lengths + bytes([0x00, 0x01, 0x11, 0x10]))
        + scan(b"\1\2\3", 0, 0, 0x01)
        + scan(b"\1", 1, 63, 0x01)
        + scan(b"\1\2\3", 0, 0, 0x10)
        + scan(b"\1", 1, 63, 0x10)
        + b"\xff\xd9"
    )


def files() -> dict[str, bytes]:
    return {
        **{
            f"{colour}-{depth}-{interlaced}.png": png(colour, depth, interlaced)
            for colour, depths in PNG_DEPTHS.items()
            for depth in depths
            for interlaced in (False, True)
        },
        **{f"{depth}.bmp": bmp(depth) for depth in (1, 4, 8, 16, 32)},
        **{
            f"{sampling:x}.jpg": progressive_jpeg(sampling) for sampling in (0x11, 0x12, 0x21, 0x41)
        },
        "16.tga": tga(16, mapped=False),
        "mapped.tga": tga(24, mapped=True),
        "16.psd": psd(16, packed=False),
        "packed.psd": psd(8, packed=True),
        "film.gif": gif(),
        "mixed.pic": pic(),
        "grey.pgm": f"P5 # comment\n{WIDTH} {HEIGHT}\n255\n".encode() + noise(PIXELS),
        "colour.ppm": f"P6\n{WIDTH} {HEIGHT}\n255\n".encode() + noise(3 * PIXELS),
        "cut.png": png(2, 8, interlaced=False)[:200],
        "unknown": b"not an image",
    }
