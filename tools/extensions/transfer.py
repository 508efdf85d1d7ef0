"""Bounded HTTP requests that connect to the very address that was checked."""

import asyncio
import ipaddress
import socket
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import httpx

from ...core.errors import DeadlineError, SaysoError

MAX_BYTES = 5_000_000
MAX_REDIRECTS = 5
REQUEST_SECONDS = 30

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_certificates = cache(httpx.create_ssl_context)


class Reply(NamedTuple):
    address: httpx.URL
    kind: str
    body: bytes
    redirect: str | None


def parse(text: str) -> httpx.URL:
    try:
        address = httpx.URL(text)
        if address.scheme in ("http", "https") and address.host and 0 <= (address.port or 0) < 65536:
            return address
    except (httpx.InvalidURL, ValueError):
        pass
    raise SaysoError(f"{text[:200]} is not a web address.", "It must start with http:// or https://.")


def is_public(number: str) -> bool:
    address = ipaddress.ip_address(number)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


async def follow(approved: httpx.URL) -> Reply:
    """GET, through redirects. Only the approved host and port may be private."""
    address, numbers = approved, await _look_up(approved)
    first = numbers
    for _ in range(MAX_REDIRECTS + 1):
        reply = await _request(address, numbers, None, {})
        if reply.redirect is None:
            return reply
        address = parse(reply.redirect)
        if (address.scheme, address.netloc) == (approved.scheme, approved.netloc):
            numbers = first
        elif not all(map(is_public, numbers := await _look_up(address))):
            raise SaysoError(
                f"The page redirects to {address}, a private address that was not approved.",
                "Ask for that address if you want it.",
            )
    raise SaysoError(f"{approved} redirects more than {MAX_REDIRECTS} times.")


async def send(address: httpx.URL, body: str | None, headers: Mapping[str, str]) -> Reply:
    """One request: a POST if it has a body. A redirect is not followed."""
    return await _request(address, await _look_up(address), body, headers)


async def _look_up(address: httpx.URL) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(address.raw_host, None, type=socket.SOCK_STREAM)
    except OSError as error:
        raise SaysoError(f"Cannot find {address.host}.", "Check the address and your connection.") from error
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


async def _request(address: httpx.URL, numbers: list[str], body: str | None, headers: Mapping[str, str]) -> Reply:
    certificates = await asyncio.to_thread(_certificates)
    client = httpx.AsyncClient(verify=certificates, trust_env=False, timeout=httpx.Timeout(None, connect=5))
    failure: Exception | None = None
    try:
        async with asyncio.timeout(REQUEST_SECONDS), client:
            for number in numbers:
                try:
                    async with client.stream(
                        "GET" if body is None else "POST",
                        address.copy_with(host=number),
                        content=body,
                        headers={"Host": address.netloc.decode(), "User-Agent": "Sayso", **headers},
                        extensions={"sni_hostname": address.raw_host.decode()},
                    ) as response:
                        return await _read(address, response)
                except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                    failure = error
    except TimeoutError as error:
        raise DeadlineError(f"{address.host} did not finish answering within {REQUEST_SECONDS} s.") from error
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        # Its text can quote a header, and so a key.
        raise SaysoError(f"The exchange with {address.host} failed: {type(error).__name__}.") from error
    raise SaysoError(f"Cannot reach {address.host}: {str(failure) or 'no answer'}.", "Check your connection.")


async def _read(address: httpx.URL, response: httpx.Response) -> Reply:
    if response.has_redirect_location:
        return Reply(address, "", b"", str(address.join(response.headers["location"])))
    if not response.is_success:
        raise SaysoError(f"{address.host} answered {response.status_code} {response.reason_phrase}.")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise SaysoError(f"The answer from {address.host} is larger than {MAX_BYTES // 10**6} MB.")
    return Reply(address, response.headers.get("content-type", "").lower(), bytes(body), None)
