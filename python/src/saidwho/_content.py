"""Python values as the text that the guard reads."""

from __future__ import annotations

import base64
import dataclasses
import datetime
import decimal
import enum
import json
import os
import re
import uuid
from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet
from typing import Any

from ._errors import InvalidInput

_TEXT_BLOCKS = ("text", "input_text", "output_text")
_MEDIA_BLOCKS = ("image", "audio", "video", "file")
_DEEPEST_FILE = 5


def _plain(value: Any) -> Any:
    """One step towards JSON."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):  # a number, so that a schema's limits bind it
        return int(value) if value.is_finite() and value == value.to_integral_value() else float(value)
    if isinstance(value, (uuid.UUID, os.PathLike)):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, AbstractSet):
        return sorted(value, key=repr)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    raise TypeError(f"a {type(value).__name__} has no JSON form")


def arguments_json(tool: str, arguments: Mapping[str, Any] | str | None) -> str:
    if isinstance(arguments, str):
        return arguments
    try:
        text = json.dumps({} if arguments is None else arguments, default=_plain, allow_nan=False, ensure_ascii=False)
        # The guard reads each as U+FFFD, while to the file system or in JSON two may spell a character.
        if not text.isascii() and re.search("[\ud800-\udfff]{2}", text):
            raise ValueError("they hold surrogates in a row")
        return text
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"the arguments of {tool} cannot be checked: {error}") from None


def result_text(value: object) -> tuple[str, bool]:
    """Returns a result's text, and whether it also holds data that is not text."""
    media = False

    def plain(part: Any) -> Any:
        nonlocal media
        if isinstance(part, (bytes, bytearray)):
            try:
                if 0 not in part:
                    return part.decode()
            except UnicodeError:
                pass
            media = True
            return ""
        if isinstance(part, Iterator):  # reading it here would leave nothing for the model
            raise InvalidInput(f"the result holds a {type(part).__name__}, which cannot be screened: make it a list")
        try:
            return _plain(part)
        except (TypeError, ValueError):
            # Nobody knows which of the two a framework will show the model.
            return {"text": str(part), "attributes": repr(vars(part))} if hasattr(part, "__dict__") else str(part)

    if isinstance(value, (bytes, bytearray)):
        value = plain(value)
    if isinstance(value, str):
        return value, media
    try:
        return json.dumps(value, default=plain, ensure_ascii=False), media
    except InvalidInput:
        raise
    except (TypeError, ValueError, RecursionError):  # keys that are not text, or a cycle
        return repr(value), media


def documents_in(value: Any, depth: int = 0) -> list[str]:
    """Finds the PDF and Office files in a result or in its media, and returns each in base64."""
    if isinstance(value, (bytes, bytearray)):
        return [base64.b64encode(value).decode()] if value.startswith((b"%PDF-", b"PK\x03\x04")) else []
    if isinstance(value, str):
        data = value.partition(";base64,")[2] if value.startswith("data:") else value
        is_document = data.startswith(("JVBERi0", "UEsDB")) and re.fullmatch(r"(?:[A-Za-z0-9+/]+)={0,2}", data)
        return [data] if is_document and len(data) % 4 == 0 else []
    if dataclasses.is_dataclass(value) and hasattr(value, "__dict__"):
        value = vars(value)
    items = value.values() if isinstance(value, Mapping) else value if isinstance(value, (list, tuple)) else ()
    return [found for item in items for found in documents_in(item, depth + 1)] if depth < _DEEPEST_FILE else []


def drained(value: Any) -> Any:
    """An iterator or an open file would give the model its text after the screening."""
    return list(value) if isinstance(value, Iterator) else value


def split_blocks(content: Any) -> tuple[str, list[Any]]:
    """Splits a chat message's content, a string or a list of blocks, into its text and its media."""
    if not isinstance(content, list):
        return result_text(content)[0], []
    texts, media = [], []
    for block in content:
        kind = str(block.get("type")) if isinstance(block, Mapping) else ""
        if any(word in kind for word in _MEDIA_BLOCKS):
            media.append(block)
            if "text" in block:  # a file may be given as its text
                texts.append(str(block["text"]))
        elif kind in _TEXT_BLOCKS:
            texts.append(str(block.get("text", "")))
        else:
            texts.append(result_text(block)[0])
    return "\n".join(texts), media


def split_typed(content: Any) -> tuple[str, list[Any]]:
    """Splits a user's message into what they typed and what they attached."""
    if not isinstance(content, list):
        return split_blocks(content)
    typed = [
        isinstance(block, str) or (isinstance(block, Mapping) and block.get("type") in _TEXT_BLOCKS)
        for block in content
    ]
    attached = [block for block, is_typed in zip(content, typed) if not is_typed]
    return split_blocks([block for block, is_typed in zip(content, typed) if is_typed])[0], attached
