"""Take a port, or say why not."""

import errno
import socket

from news_common.files import ConfigError


def listen(host: str, port: int, *, host_option: str, port_option: str) -> socket.socket:
    """The options are the flags or settings that an error tells the user to change."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        everywhere = host == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server(
            (host, port), family=family, backlog=2048, dualstack_ipv6=everywhere
        )
    except (OSError, OverflowError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ConfigError(
                f"Port {port} is in use on {host}. Stop what listens there, or set {port_option}."
            ) from None
        raise ConfigError(
            f"Cannot listen on {host}, port {port}: {error}. Check {host_option} and {port_option}."
        ) from None
    # Connections inherit it. Without it, a small write waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
