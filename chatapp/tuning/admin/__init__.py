from chatapp.tuning.admin import inspecting, lab

__all__ = ["inspecting", "lab"]
