"""Sends the keys that templates usually read along with the request, since each question costs a turn on the pipe."""

from __future__ import annotations

from collections.abc import Mapping

from . import wire
from .settings import Options

_MOST_KEYS = 32
# A longer value costs more to send with every request than to ask for now and then.
_LONGEST_ANSWER = 500

# The keys that were asked for last, with their sections. It is replaced whole, so threads need no lock.
_usual: tuple[tuple[str, str], ...] = ()


def note(question: Options, answer: bytes) -> None:
    global _usual
    section, key = question.get("read"), question.get("key")
    if isinstance(section, str) and isinstance(key, str) and "of" not in question and len(answer) <= _LONGEST_ANSWER:
        others = [read for read in _usual if read != (section, key)]
        _usual = ((section, key), *others[: _MOST_KEYS - 1])


def answers_in(sections: Mapping[str, Options]) -> list[list[object]]:
    """`[section, key, value]`, or no value where the key is missing."""
    answers: list[list[object]] = []
    for name, key in _usual:
        section = sections.get(name)
        if section is None:
            continue
        try:
            answers.append([name, key, wire.pack(section[key])] if key in section else [name, key])
        except ValueError:
            # Only a template that reads it should fail for it.
            continue
    return answers
