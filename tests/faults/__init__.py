"""Many people chat at once while processes, stores and the provider fail; then the books are read.

`python -m tests.faults --help` gives the long run. The seed fixes what people do, the order of the
faults and each turn's trouble with the provider; the operating system still decides the timing.
"""
