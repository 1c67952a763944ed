"""Whether a sentence sounds like something that lasts, going by its embedding.

The examples are model-written. They range over many topics so that the topics cancel out, and
what is left is the difference between describing oneself and getting on with the task at hand.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from compaction.inputs import Embedder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_LASTING = """\
I prefer quiet places and stay away from crowds.
I dislike anything overly sweet.
I never buy products made with palm oil, on principle.
My stomach can't handle greasy or spicy food.
I learn far better from worked examples than from theory.
Sustainability guides every purchase I make.
I have a strong aversion to violent entertainment.
I only wear natural fibres because synthetics irritate my skin.
I'm a morning person and useless after dinner.
My faith forbids alcohol and gambling.
I value privacy over convenience in any software I use.
I struggle to concentrate during long lectures.
I love hiking and being outdoors.
I enjoy slow, character-driven novels.
I'm a minimalist who hates clutter.
Loud music gives me headaches.
I always travel by train rather than flying.
I like simple code with as few dependencies as possible.
I need low-impact exercise because of my joints.
I am firmly against keeping animals in cages.
Competitive games stress me out, so I stick to cooperative ones.
I care more about reliability than looks in a vehicle.
I'm not interested in trends or luxury brands.
I live on a tight budget and choose second-hand whenever I can."""

_PASSING = """\
I need a table for four on Friday evening.
I'd like to book a ticket to the city.
Find me something else, I don't like that one.
I'm getting an error when I run the script.
Thanks, that's all I need.
I want to check my account balance.
I tried that and it still doesn't work.
I'm looking for a hotel near the station.
I went to a concert last week and it was great.
I'm so glad to hear that, I really appreciate your help.
I would prefer the later departure.
I want to watch a comedy, find me one.
I'm trying to understand how this function works.
Help me write an email to my landlord.
I'm not sure what you mean.
I love that idea, it sounds perfect to me.
I'm hungry and want to find a place to eat.
I just finished the first draft of my essay.
Give me some tips for my interview.
I feel like listening to some music.
I think I made a mistake in the last step.
I'm so proud of you, keep it up.
My friend showed me a photo of her garden.
I'm wondering which approach would be best for my project."""

_directions: "WeakKeyDictionary[Embedder, NDArray[np.float32]]" = WeakKeyDictionary()


def margins(sentences: Sequence[str], embedder: Embedder) -> list[float]:
    """How much more each is like the lasting examples than the passing ones."""
    if not sentences:
        return []
    if embedder not in _directions:
        lasting, passing = (embedder.embed(text.splitlines()) for text in (_LASTING, _PASSING))
        _directions[embedder] = lasting.mean(axis=0) - passing.mean(axis=0)
    return [float(margin) for margin in embedder.embed(sentences) @ _directions[embedder]]
