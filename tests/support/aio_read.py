"""Prints a file that it reads with O_DIRECT and many aio requests at once, and never stats."""

import ctypes
import mmap
import os
import platform
import struct
import sys

PIECE, PIECES = 1 << 17, 40
IO_SETUP, IO_SUBMIT, IO_GETEVENTS = {"x86_64": (206, 209, 208)}.get(platform.machine(), (0, 2, 4))

call = ctypes.CDLL(None).syscall
descriptor = os.open(sys.argv[1], os.O_RDONLY | (os.O_DIRECT if os.path.isdir("columns") else 0))
memory = mmap.mmap(-1, PIECE * PIECES)
address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
requests = [
    ctypes.create_string_buffer(
        struct.pack("QQHhIQQq16x", n, 0, 0, 0, descriptor, address + n * PIECE, PIECE, n * PIECE)
    )
    for n in reversed(range(PIECES))
]
context, events = ctypes.c_ulong(), ctypes.create_string_buffer(32 * PIECES)
pointers = (ctypes.c_void_p * PIECES)(*map(ctypes.addressof, requests))
count = ctypes.c_long(PIECES)
assert call(IO_SETUP, PIECES, ctypes.byref(context)) == 0
assert call(IO_SUBMIT, context, count, pointers) == PIECES
assert call(IO_GETEVENTS, context, count, count, events, None) == PIECES
for number, _, size, _ in sorted(struct.iter_unpack("QQqq", events.raw)):
    assert size >= 0
    sys.stdout.buffer.write(memory[number * PIECE : number * PIECE + size])
