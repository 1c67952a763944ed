from collections import Counter

from chatapp.tuning.lab import blanks
from compaction.chatfile import Said
from tests.lab.build import talk


def said(texts):
    roles = ("user", "assistant")
    return {at: Said(role=roles[at % 2], content=text) for at, text in enumerate(texts)}


def test_probes_cover_the_chat_evenly_and_are_always_the_same():
    messages = said(talk(120))
    chosen = blanks.choose(messages)
    assert Counter(blank.depth // 80 for blank in chosen) == {0: 10, 1: 10, 2: 10}
    assert chosen == blanks.choose(messages)


def test_an_answer_stands_in_one_turn_and_not_in_its_question():
    messages = said(talk(40))
    for probe in (blank.probe(messages) for blank in blanks.choose(messages)):
        (answer,) = probe.expect
        assert len({at // 2 for at, m in messages.items() if answer in m.content}) == 1
        assert answer not in probe.question


def test_words_that_the_engine_writes_itself_are_never_answers():
    assert not blanks.choose(said(["The big assistant conversation of 2027 was recalled.", "Ok"]))


def test_a_chinese_chat_is_asked_in_chinese():
    messages = said(["下个月打算去哈尔滨看冰雕展览，住中央大街附近。", "好。"])
    (probe,) = (blank.probe(messages) for blank in blanks.choose(messages))
    assert probe.question.startswith("之前我提到") and probe.expect[0] in messages[0].content


def test_a_chat_with_no_words_has_no_probes():
    assert blanks.choose({}) == blanks.choose(said(["", " "])) == []
