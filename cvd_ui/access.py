"""Who may use the dashboard: this machine's user, or the people on a list once they have signed in."""

import ipaddress
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from cvd_core.errors import CvdError
from cvd_ui.draw import plain

_AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_HOW = "Serving beyond this machine needs sign-in: set [auth] and [access] as docs/deployment.md shows."


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def allowed_people() -> frozenset[str] | None:
    """The e-mail addresses that may sign in, or None where sign-in is not set up."""
    secrets: Mapping[str, Any] = st.secrets if st.secrets.load_if_toml_exists() else {}
    if "auth" not in secrets and "access" not in secrets:
        return None
    if missing := [key for key in _AUTH_KEYS if not secrets.get("auth", {}).get(key)]:
        raise CvdError(f"Sign-in is only partly set up: [auth] in secrets.toml lacks {', '.join(missing)}.")
    allowed = secrets.get("access", {}).get("allowed")
    if not allowed or not isinstance(allowed, list):
        raise CvdError("Sign-in needs a list of e-mail addresses: `allowed` under [access] in secrets.toml.")
    return frozenset(str(address).strip().lower() for address in allowed)


def check_address(address: str | None) -> None:
    if allowed_people() is None and not is_loopback(address):
        raise CvdError(f"Refusing to listen on {address or 'every interface'}. {_HOW}")


def admit() -> bool:
    """Whether this visitor may go on. If not, draw the way in."""
    allowed = allowed_people()
    if allowed is None:
        return True
    if not st.user.get("is_logged_in"):
        st.subheader("CVD Dashboard")
        st.button("Sign in", type="primary", on_click=st.login)
        return False
    email = str(st.user.get("email") or "").lower()
    if email in allowed and str(st.user.get("email_verified")).lower() != "false":
        return True
    st.error(f"{plain(email or 'This account')} is not on the list of verified people who may use this site.")
    st.button("Sign out", on_click=st.logout)
    return False


class LocalUnlessSignIn:
    """Without sign-in, answer only this machine's browser, and only under a loopback name.

    That also holds under another server or behind a proxy, and against a web page that points its own name
    at this machine.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app, self.local_only = app, allowed_people() is None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self.local_only and scope["type"] != "lifespan" and not _is_local(scope):
            await PlainTextResponse(_HOW, status_code=403)(scope, receive, send)
        else:
            await self.app(scope, receive, send)


def _is_local(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = f"//{headers.get('host', '')}"
    named = (urlsplit(url).hostname for url in (host, headers.get("origin", host)))
    return all(map(is_loopback, [(scope.get("client") or [""])[0], *named]))
