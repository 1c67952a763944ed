"""Building one request from a branch, within the budget."""

from compaction.context.assembly import Assembly, assemble, rebuild, sections
from compaction.context.fitting import TooLarge
from compaction.context.gauge import Gauge, measure, pins_fit
from compaction.context.masking import mask_step
from compaction.context.settling import cut_point, settle

__all__ = [
    "Assembly",
    "Gauge",
    "TooLarge",
    "assemble",
    "cut_point",
    "mask_step",
    "measure",
    "pins_fit",
    "rebuild",
    "sections",
    "settle",
]
