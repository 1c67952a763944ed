"""The engine: it decides what the model is sent, and what is remembered of the rest.

It takes frozen values and returns values. Storing them and calling a model are the caller's jobs.
"""
