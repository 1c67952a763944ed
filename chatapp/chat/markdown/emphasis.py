"""Emphasis in scripts that are written without spaces.

CommonMark lets `**` close after punctuation only if a space or more punctuation follows, so
`**注意：**请` would keep its stars. Beside a CJK character, only white space decides.
"""

import re

from markdown_it.rules_inline import StateInline, emphasis, strikethrough

_RUN = re.compile(r"\*+|~{2,}")
_CJK = re.compile(
    r"[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]"
)


def beside_cjk(state: StateInline, silent: bool) -> bool:
    run = _RUN.match(state.src, state.pos, state.posMax)
    if silent or not run:
        return False
    before = state.src[run.start() - 1] if run.start() else " "
    after = state.src[run.end()] if run.end() < state.posMax else " "
    if not _CJK.search(before + after):
        return False
    known = len(state.delimiters)
    (emphasis if run[0][0] == "*" else strikethrough).tokenize(state, silent)
    for delimiter in state.delimiters[known:]:
        delimiter.open = not after.isspace() and after not in "，。、；：！？）】」』》"
        delimiter.close = not before.isspace() and before not in "（【「『《"
    return True
