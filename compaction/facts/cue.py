"""A turn of phrase that marks a sentence as a fact."""

import re
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Cue:
    kind: str
    #: The fact's subject, in the cue's language. A group named `subject` overrides it.
    subject: str
    #: The fact's value is the group named `value`, or else the rest of the clause.
    phrase: str
    #: The subject has one value at a time, so a new one replaces the old.
    single: bool = False
    #: People also say this in passing, so the sentence has to sound lasting.
    weak: bool = False
    #: The value is the whole sentence.
    whole: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.phrase, re.IGNORECASE)
