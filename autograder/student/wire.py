"""Plain data as bytes. Nothing else passes between a check and an answer."""

import numbers
from collections import deque
from collections.abc import KeysView, Mapping, ValuesView
from dataclasses import dataclass
from typing import IO, Any

import msgpack
import numpy as np

_TUPLE, _SET, _ARRAY, _CODE = range(4)
MAX_FRAME_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Code:
    """An argument that is made beside the answer, by evaluating ``source``.

    The expression can use ``np`` and ``rng``. It is how a check passes a function, as in
    ``Code("lambda rng: rng.normal()")``.
    """

    source: str

    def __repr__(self) -> str:
        return self.source


#: Stands for the ``numpy.random.Generator`` that an answer is given.
RNG = Code("rng")
#: At the end of a case, this is not passed. It asks for each result to be paired with the
#: arguments as the call left them.
WATCH = Code("...")
#: Nor is this. It asks for the bytes that one call prints, in the place of its result or error.
PRINTS = Code("print")


def pack_request(value: Any) -> bytes:
    """Encode what is sent to an answer. Lists, tuples, sets and arrays keep their types."""
    return msgpack.packb(value, default=_tag, strict_types=True)


def unpack_request(data: bytes) -> Any:
    """Undo :func:`pack_request`."""
    return msgpack.unpackb(data, ext_hook=_untag, strict_map_key=False)


def result_packer() -> msgpack.Packer:
    """Return an encoder for what answers return. Only values survive it, never behaviour."""
    return msgpack.Packer(default=_simplify, unicode_errors="replace")


def unpack_result(data: bytes) -> Any:
    """Decode a result. Lists, tuples and arrays all arrive as nested tuples."""
    return msgpack.unpackb(data, ext_hook=_result_set, strict_map_key=False, use_list=False)


def as_result(value: Any) -> Any:
    """Return ``value`` as a check would see it if an answer had returned it."""
    return unpack_result(result_packer().pack(value))


def _tag(value: Any) -> Any:
    match value:
        case np.generic():
            return value.item()
        case np.ndarray():
            if value.dtype == np.int32:  # the default in a browser
                value = value.astype(np.int64)
            fields = [value.dtype.str, value.shape, value.tobytes()]
            return msgpack.ExtType(_ARRAY, msgpack.packb(fields))
        case tuple():
            return msgpack.ExtType(_TUPLE, pack_request(list(value)))
        case set() | frozenset():
            return msgpack.ExtType(_SET, pack_request(sorted(value, key=repr)))
        case Mapping():
            return dict(value)
        case Code():
            return msgpack.ExtType(_CODE, value.source.encode())
    raise TypeError(f"A check cannot pass a {type(value).__name__} to an answer.")


def _untag(tag: int, data: bytes) -> Any:
    if tag == _ARRAY:
        dtype, shape, content = msgpack.unpackb(data)
        return np.frombuffer(content, dtype).reshape(shape).copy()
    if tag == _CODE:
        return Code(data.decode())
    return (tuple if tag == _TUPLE else set)(unpack_request(data))


def _simplify(value: Any) -> Any:
    match value:
        case np.floating():
            return float(value)
        case np.ndarray() | np.generic():
            return value.tolist()
        case set() | frozenset():
            return msgpack.ExtType(_SET, result_packer().pack(sorted(value, key=repr)))
        case range() | deque() | KeysView() | ValuesView():
            return list(value)
        case Mapping():
            return dict(value)
        case numbers.Number():  # fractions, decimals and integers beyond 64 bits
            return float(value)  # type: ignore[arg-type]
    raise TypeError(
        f"The answer returned a {type(value).__name__}. "
        "Return numbers, strings, arrays, or lists, tuples, sets and dicts of them."
    )


def _result_set(tag: int, data: bytes) -> frozenset:
    def refuse(*_: Any) -> None:
        raise ValueError("A set cannot hold another set.")

    return frozenset(msgpack.unpackb(data, ext_hook=refuse, use_list=False))


def write_frame(stream: IO[bytes], data: bytes) -> None:
    """Send one message."""
    stream.write(len(data).to_bytes(4) + data)
    stream.flush()


def read_frame(stream: IO[bytes]) -> bytes:
    """Receive one message. Raises ``EOFError`` if the other side has gone or talks nonsense."""
    header = stream.read(4)
    length = int.from_bytes(header)
    if len(header) < 4 or length > MAX_FRAME_BYTES or len(data := stream.read(length)) < length:
        raise EOFError
    return data
