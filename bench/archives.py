"""Compressed files for the zlib examples, the same on every run."""

import random
import struct
import zlib
from collections.abc import Iterable, Iterator


def pack_bits(fields: Iterable[tuple[int, int]]) -> bytes:
    """Packs (value, width) pairs, lowest bit first."""
    packed = bytearray()
    pending = count = 0
    for value, width in fields:
        pending |= value << count
        count += width
        while count >= 8:
            packed.append(pending & 255)
            pending >>= 8
            count -= 8
    return bytes(packed) + (bytes([pending]) if count else b"")


def lzw(data: bytes, first_code: int, max_width: int) -> Iterator[tuple[int, int]]:
    """Yields (code, width) pairs, as both compress and GIF write them."""
    codes = {bytes([byte]): byte for byte in range(256)}
    word, width, next_code = b"", 9, first_code
    for byte in data:
        longer = word + bytes([byte])
        if longer in codes:
            word = longer
            continue
        yield codes[word], width
        if next_code < 1 << max_width:
            codes[longer] = next_code
            width = next_code.bit_length()
            next_code += 1
        word = bytes([byte])
    yield codes[word], width


def compress(data: bytes, max_width: int) -> bytes:
    return bytes([0x1F, 0x9D, 0x80 | max_width]) + pack_bits(lzw(data, 257, max_width))


def gzip(data: bytes, every_field: bool = False) -> bytes:
    header = b"\x1f\x8b\x08" + bytes([0x1E if every_field else 0]) + bytes(6)
    if every_field:
        header += b"\x05\0extra" + b"name\0" + b"comment\0"
        header += struct.pack("<H", zlib.crc32(header) & 0xFFFF)
    return header + zlib.compress(data, wbits=-15) + struct.pack("<II", zlib.crc32(data), len(data))


def files() -> dict[str, bytes]:
    generator = random.Random(1)
    words = [bytes(generator.choices(b"etaoinshrdlu", k=2 + n % 7)) for n in range(500)]
    text = b" ".join(generator.choices(words, k=40_000))
    noise = generator.randbytes(70_000)
    whole = gzip(text)
    return {
        "text": text,
        "noise": noise,
        "empty": b"",
        "text.gz": whole,
        "noise.gz": gzip(noise),
        "empty.gz": gzip(b""),
        "named.gz": gzip(text[:5000], every_field=True),
        "cut.gz": whole[:9000],
        "wrong_sum.gz": whole[:-8] + bytes(8),
        "text.Z": compress(text, 16),
        "noise.Z": compress(noise, 12),
        # Streams that end at different bits of their last byte.
        **{f"short{n}.gz": gzip(text[: 30 * n]) for n in range(1, 25)},
    }
