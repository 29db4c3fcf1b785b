"""collect: what a running RM can tell, saved before a restart destroys it."""

import json
import re
import ssl
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
from msgspec import Struct

from capledger.events import InputError
from capledger.events.documents import MAX_BYTES, parse
from capledger.events.properties import read_properties
from capledger.inputs.files import PathLike, expect_empty, reporting_errors, writing

_CLUSTER = "/ws/v1/cluster"
# Those that change fastest come together.
_REPLIES = {
    "scheduler": f"{_CLUSTER}/scheduler",
    "metrics": f"{_CLUSTER}/metrics",
    "apps": f"{_CLUSTER}/apps",
    "nodes": f"{_CLUSTER}/nodes",
    "jmx": "/jmx?qry=Hadoop:*",
    "info": f"{_CLUSTER}/info",
}
_CONFIGURATIONS = f"{_CLUSTER}/scheduler-conf", "/conf?format=json"
_MOST_ATTEMPTS = 200
_SLOWEST_REPLY = 10  # Times the time-out, for a server that keeps sending a little.


class Collected(Struct):
    url: str  # The active RM's.
    files: list[str]
    remarks: list[str]  # On what could not be had.


def collect(
    url: str,
    *,
    out: PathLike,
    timeout: float = 30,
    ca_file: PathLike | None = None,
    certificate: PathLike | None = None,
    kerberos: bool = False,
    user: str | None = None,
) -> Collected:
    """`certificate` is a client's, in PEM with its key. `user` is for simple authentication."""
    expect_empty(Path(out))
    with httpx.Client(
        timeout=timeout,
        verify=_tls(ca_file, certificate),
        auth=_spnego() if kerberos else None,
        headers={"Accept": "application/json"},
        follow_redirects=True,
    ) as client:
        rm = _Rm(client, url, user, timeout * _SLOWEST_REPLY)
        collected = Collected(_shown(rm.url), [], [])
        with reporting_errors(str(out)):
            Path(out).mkdir(parents=True, exist_ok=True)
        for name, body in _evidence(rm, collected.remarks):
            with writing(path := Path(out, f"{name}.json")) as stream:
                stream.write(body)
            collected.files.append(str(path))
    return collected


class _Rm:
    def __init__(self, client: httpx.Client, url: str, user: str | None, patience: float) -> None:
        """A standby redirects only some paths, so one of those tells which RM is active."""
        self._client, self._user, self._patience = client, user, patience
        given = url if "://" in url else f"http://{url}"
        self.url = re.sub(r"(/cluster|/ws/v1|/ui2)(/.*)?$|/+$", "", given)
        reply, body = self._fetch(_REPLIES["metrics"])
        self.url = str(reply.url).partition(_CLUSTER)[0]
        if active := re.search(r"(?i)url=(\S+)", reply.headers.get("Refresh", "")):  # Before 2.8.
            self.url = active[1].partition(_CLUSTER)[0]
            body = self.get(_REPLIES["metrics"])
        if b"clusterMetrics" not in body:
            raise InputError("no active ResourceManager answers here", _shown(self.url))

    def get(self, path: str) -> bytes:
        return self._fetch(path)[1]

    def _fetch(self, path: str) -> tuple[httpx.Response, bytes]:
        place, body = _shown(self.url + path), bytearray()
        deadline = time.monotonic() + self._patience
        try:
            url = httpx.URL(self.url + path)
            url = url.copy_add_param("user.name", self._user) if self._user else url
            with self._client.stream("GET", url) as reply:
                for part in reply.iter_bytes():
                    body += part
                    if len(body) > MAX_BYTES or time.monotonic() > deadline:
                        raise InputError("the reply does not come to an end", place)
        except httpx.TimeoutException:
            raise InputError("no answer in time; --timeout waits longer", place) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            advice = "; --ca-file names the authority to trust" * ("CERTIFICATE" in str(error))
            raise InputError(f"{error}{advice}", place) from None
        if not reply.is_success:
            advice = "; try --kerberos after kinit, or --user" * (reply.status_code in (401, 403))
            raise InputError(f"{reply.status_code} {reply.reason_phrase}{advice}", place)
        return reply, bytes(body)


def _evidence(rm: _Rm, remarks: list[str]) -> Iterator[tuple[str, bytes]]:
    """What one reply lacks does not stop the others."""
    paths = list(_REPLIES.items())
    for name, path in paths:
        try:
            yield name, (body := rm.get(path))
            if name == "apps":
                reserving = list(
                    _apps_with_reservations(parse(body.decode(errors="replace"), path))
                )
                paths += [
                    (f"attempts-{app}", f"{_CLUSTER}/apps/{app}/appattempts")
                    for app in reserving[:_MOST_ATTEMPTS]
                ]
        except InputError as error:
            remarks.append(f"Not saved: {error}")
    settings = _configuration(rm)
    if settings:
        yield "configuration", json.dumps({"properties": settings}, indent=1).encode()
    if not any(key.endswith(".root.queues") for key in settings):
        remarks.append(
            "The RM does not serve its queues' configuration: copy that file beside these."
        )


def _apps_with_reservations(reply: Any) -> Iterator[str]:
    """Only an attempt tells which nodes its app refuses. Before 2.9, any app may have one."""
    listed = reply.get("apps") if isinstance(reply, dict) else None
    for app in listed.get("app", ()) if isinstance(listed, dict) else ():
        named = isinstance(app, dict) and re.fullmatch(r"application_\d+_\d+", str(app.get("id")))
        if named and app.get("state") == "RUNNING" and app.get("reservedMB") != 0:
            yield app["id"]


def _configuration(rm: _Rm) -> dict[str, str]:
    """Only the scheduler's keys: the rest can hold passwords."""
    settings: dict[str, str] = {}
    for path in _CONFIGURATIONS:
        try:
            served = read_properties([(path, rm.get(path).decode(errors="replace"))])
        except InputError:
            continue  # Only a scheduler with a mutable store serves the first.
        if not any(key.endswith(".root.queues") for key in settings):
            settings |= served
    return dict(sorted(settings.items()))


def _tls(ca_file: PathLike | None, certificate: PathLike | None) -> ssl.SSLContext:
    with reporting_errors(str(ca_file)):
        context = ssl.create_default_context(cafile=ca_file)
    if certificate:
        with reporting_errors(str(certificate)):
            context.load_cert_chain(certificate)
    return context


def _spnego() -> httpx.Auth:
    try:
        from httpx_gssapi import HTTPSPNEGOAuth
    except ImportError:
        raise InputError('Kerberos needs an extra: pip install ".[kerberos]"') from None
    auth: httpx.Auth = HTTPSPNEGOAuth()
    return auth


def _shown(url: str) -> str:
    return re.sub(r"//[^/]*@", "//", url)
