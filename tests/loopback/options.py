from dataclasses import dataclass, field


@dataclass
class Options:
    window: int = 1_000_000
    max_output: int = 128_000
    #: The server's tokens for each of cl100k's.
    token_ratio: float = 1.5
    #: The pace of a stream; 0 for no delay. A word stands for a token.
    tokens_per_second: float = 0
    #: The length of an unscripted reply.
    reply_tokens: int = 60
    summary_delay: float = 0
    #: The share of unscripted requests that meet a fault.
    fault_rate: float = 0
    #: How long a random stall lasts before the connection is cut.
    stall_seconds: float = 150
    seed: int = 0
    #: Any of "models" (the endpoint), "tools" and "output_config".
    lacks: set = field(default_factory=set)
    models: tuple = ("claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-5-5")
    #: If set, the only key that is accepted.
    key: str = ""
    #: Off for long runs, where the requests would fill the memory.
    record: bool = True
