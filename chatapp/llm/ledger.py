"""What each call to a model cost."""

from decimal import Decimal
from uuid import UUID

from chatapp.llm.models import Price, Spend
from compaction.request import Usage


def cost(model_name: str, usage: Usage, context: int | None = None) -> Decimal:
    """In dollars. When `usage` sums the rounds of a reply, `context` is the size of the first."""
    price = Price.objects.filter(model=model_name).first()
    return price.cost(usage, context) if price else Decimal(0)


def record(
    model_name: str,
    usage: Usage,
    *,
    purpose: str,
    user_id: int | None,
    chat_id: UUID | None,
    context: int | None = None,
) -> Spend:
    return Spend.objects.create(
        user_id=user_id,
        chat_id=chat_id,
        purpose=purpose,
        model=model_name,
        input_tokens=usage.input,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
        cost=cost(model_name, usage, context),
    )
