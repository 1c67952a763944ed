from chatapp.tuning.models import figures, replays

__all__ = ["figures", "replays"]
