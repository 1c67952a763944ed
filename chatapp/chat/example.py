"""An example chat. Its messages are written here; its facts and markers come from the engine."""

from django.contrib.auth.models import User
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp.memory import tidying
from chatapp.transcript import tree
from chatapp.transcript.models import Chat, Message
from compaction.memory import Trigger
from compaction.messages import Text

_FIRST_EVENING = [
    _("I'm planning a long weekend in Porto for my mother's 70th birthday. Where should we start?"),
    _(
        "What a good occasion. Porto is small enough to see in three days without hurrying: one "
        "for the old town and the river, one for the Douro valley, and one by the sea at Foz.\n\n"
        "It is also steep, so where you stay matters more than in most cities. Tell me who is "
        "coming and what you would like to spend, and I will shape the days around that."
    ),
    _("There are four of us. The budget is 900 euros. My mother can't manage stairs."),
    _(
        "Then I would stay near **Aliados**, which is flat and close to the metro, and take the "
        "funicular down to the river and a taxi back up.\n\n"
        "An apartment with a lift should come to about 450 for three nights. That leaves the "
        "other half for meals, taxis and a boat, which is enough if lunch is the main meal. "
        "Ask the host whether there are steps between the street and the lift: in old buildings "
        "there often are."
    ),
    _("I'm allergic to shellfish. What should we eat?"),
    _(
        "There is plenty without it: salt cod baked with potatoes, roast kid, green soup with "
        "sausage, and custard tarts at any hour.\n\n"
        "Take care with rice dishes and with the sauce on a *francesinha*, since both can be made "
        "with shellfish stock. Say *sou alérgico a marisco* when you book, and again when you "
        "order. Most kitchens will gladly tell you what is safe."
    ),
    _("Always give me prices in euros and keep your answers short. Is the river cruise worth it?"),
    _(
        "Yes. The six bridges cruise takes fifty minutes and costs about €20 each. Board on the "
        "Gaia side, where the quay is level, and go late in the afternoon for the light."
    ),
]
_NEXT_MORNING = [
    _("Good news: my brother is chipping in. Actually, the budget is 1,300 euros."),
    _(
        "Then add a day in the Douro. A driver for the four of you is about €320, door to door, "
        "with lunch at a vineyard above the river. It spares your mother the station steps, and "
        "you can turn back whenever she is tired."
    ),
    _("We decided to have the birthday dinner on Saturday. Where could it be?"),
    _(
        "Look in Foz for a ground-floor dining room with a view of the sea, at about €45 each. "
        "Book for sunset, mention the shellfish allergy, and ask whether you may bring a cake. "
        "The old tram along the river is a pretty way to arrive."
    ),
    _("What is the weather like in May?"),
    _(
        "Mild: about 20 °C by day and 12 °C at night, with a shower every few days. Bring a light "
        "raincoat, and shoes that grip, because the cobbles are slippery when wet."
    ),
    _("Can you put it all in one plan?"),
    _(
        "| Day | Plan | Cost |\n|---|---|--:|\n"
        "| Friday | Aliados, the funicular and the six bridges cruise | €110 |\n"
        "| Saturday | A slow morning, then the birthday dinner in Foz | €220 |\n"
        "| Sunday | The Douro valley with a driver | €420 |\n\n"
        "With €450 for the apartment, that leaves €100 to spare."
    ),
]


def for_person(owner: User) -> Chat:
    if existing := owner.chats.filter(is_example=True).first():
        return existing
    title = gettext("Example: a weekend in Porto")
    chat = Chat.objects.create(owner=owner, title=title, named_by_owner=True, is_example=True)
    for sitting in (_FIRST_EVENING, _NEXT_MORNING):
        with tree.editing(chat.pk) as chat:
            for number, text in enumerate(sitting):
                message = Message(role=Message.Role.values[number % 2])
                message.write([Text(str(text))])
                tree.add(chat, message, parent=chat.leaf)
        tidying.tidy(str(chat.pk), Trigger.EXAMPLE)
    return chat
