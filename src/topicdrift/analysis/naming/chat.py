"""Ask an OpenAI-compatible server, as Ollama, llama.cpp and vLLM are too."""

import json
import os
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit, urlunsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from topicdrift.runtime.errors import TopicdriftError

KEY = "OPENAI_API_KEY"
_TIMEOUT = 300  # seconds; a server may first have to load its model
_MOST_BYTES = 1_000_000
_WAITS = (1, 4)  # seconds before each further try
_BUSY = (429, 500, 502, 503, 504)
_PATH = "/chat/completions"


class _NoRedirects(HTTPRedirectHandler):
    """The text and the key go only to the server that was named."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Chat:
    """A namer: it returns the server's answer to a prompt."""

    def __init__(self, url: str, model: str) -> None:
        try:
            address = urlsplit(url.strip())
            usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise TopicdriftError(
                "--llm must be a server's address, such as http://localhost:11434/v1."
            )
        if address.username is not None:
            raise TopicdriftError(f"--llm takes no password. Put the key in the variable {KEY}.")
        self._key = os.environ.get(KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise TopicdriftError(f"The variable {KEY} holds characters that no key has.")
        path = (address.path.rstrip("/") or "/v1").removesuffix(_PATH) + _PATH
        self._url, self._host = urlunsplit(address._replace(path=path)), address.netloc
        self._model, is_local = model, address.hostname in ("localhost", "127.0.0.1", "::1")
        self._opener = build_opener(_NoRedirects, ProxyHandler({} if is_local else None))

    def __call__(self, prompt: str) -> Any:
        # No temperature or length is set, as some models refuse the one and reason past the other.
        message = {"model": self._model, "messages": [{"role": "user", "content": prompt}]}
        try:
            answer = json.loads(self._posted(json.dumps(message).encode()))
            content = answer["choices"][0]["message"]["content"]
        except (json.JSONDecodeError, UnicodeDecodeError, LookupError, TypeError, RecursionError):
            raise self._fault("gave an answer that is no chat completion. Check --llm") from None
        # A name is stored, and the key must never be.
        return None if self._key and self._key in str(content) else content

    def _posted(self, body: bytes) -> bytes:
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        waits = iter(_WAITS)
        while True:
            try:
                with self._opener.open(
                    Request(self._url, body, headers), timeout=_TIMEOUT
                ) as reply:
                    return bytes(reply.read(_MOST_BYTES))
            except HTTPError as error:
                with error:
                    said = error.read(_MOST_BYTES).decode(errors="replace")
                if error.code not in _BUSY or (wait := next(waits, None)) is None:
                    hint = f". Check the key in {KEY}" * (error.code in (401, 403))
                    said = " ".join(self._without_key(said).split())[:200]
                    raise self._fault(
                        f"answered {error.code} {said or error.reason}{hint}"
                    ) from None
                time.sleep(wait)
            except (OSError, HTTPException, UnicodeError) as error:
                raise self._fault(f"did not answer: {getattr(error, 'reason', error)}") from None

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def _fault(self, what: str) -> TopicdriftError:
        return TopicdriftError(self._without_key(f"The server at {self._host} {what}."))
