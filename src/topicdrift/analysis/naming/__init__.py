"""Have a language model name the topics, the themes and the strongest stories.

In: a model, and a function from a prompt to a name. Out: the model with those names. Start with
`names.py`; `prompts.py` has what is sent, and `chat.py` asks a server.
"""
