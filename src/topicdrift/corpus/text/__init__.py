"""Cut texts into words.

In: texts or token lists, and `Rules`. Out: distinct words, tokens that index them, and phrases.
Start with `tokens.py`; `scanning.py` has its kernels. The stop lists in `stop/` are model-written.
"""
