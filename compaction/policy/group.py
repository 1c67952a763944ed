from pydantic import BaseModel, ConfigDict


class Group(BaseModel):
    """Related policy fields.

    The admin's form is made from the direct subclasses: the first line of the docstring heads the
    group, and each field's own docstring explains it.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)
