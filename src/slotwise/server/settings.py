"""How a server is set up, and the limits that it keeps."""

from pydantic import BaseModel

MAX_BODY_BYTES = 2**20
MAX_MESSAGES = 2000
MAX_TEXT = 200_000  # characters in a conversation
MAX_SCHEMA_TEXT = 100_000  # characters in a request's schema, as compact JSON
MAX_SLOTS = 400  # in a request's schema
HEADER_SECONDS = 10
BODY_SECONDS = 30


class ServerSettings(BaseModel):
    model: str | None = None
    schema_source: str | None = None  # as --schema takes it
    values: list[str] = []  # as --values takes them
    encoding: str | None = None  # of the sheets among them
    api_key: str | None = None
    hosts: list[str] | None = ["localhost", "127.0.0.1", "::1"]  # None accepts any Host header
    threads: int = 1
    queue: int = 64
    cache_bytes: int = 256 * 2**20
    schema_cache_bytes: int = 512 * 2**20
