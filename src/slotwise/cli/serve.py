"""`serve`."""

from typing import Annotated

from typer import Option

from slotwise.cli import options as o
from slotwise.errors import needs_extra
from slotwise.server.settings import ServerSettings
from slotwise.tracking.parallel import available_cores


def serve(
    model: o.Model = None,
    schema: o.SchemaFile = None,
    host: o.Host = "127.0.0.1",
    port: o.Port = 8000,
    values: o.ValueLists = None,
    encoding: o.Encoding = None,
    workers: Annotated[int, Option(min=1, help="Processes. They share the cores.")] = 1,
    api_key: o.ApiKey = None,
    no_auth: o.NoAuth = False,
    allow_host: o.AllowHost = None,
    queue: Annotated[int, Option(min=0, help="Requests that may wait, in each worker.")] = 64,
    cache_mb: Annotated[int, Option(min=0, help="Each worker's prefix cache.")] = 256,
    schema_cache_mb: Annotated[
        int, Option(min=0, help="Each worker's cache of the schemas that requests bring.")
    ] = 512,
) -> None:
    """Serve the HTTP API and the playground."""
    with needs_extra("serve", "Serving"):
        from slotwise.server import launch

        settings = ServerSettings(
            model=model,
            schema_source=schema,
            values=values or [],
            encoding=encoding,
            api_key=api_key or None,
            hosts=launch.allowed_hosts(host, api_key, no_auth, allow_host),
            threads=max(1, available_cores() // workers),
            queue=queue,
            cache_bytes=cache_mb * 2**20,
            schema_cache_bytes=schema_cache_mb * 2**20,
        )
        launch.run(settings, host, port, workers)
