"""Where answers and personal links may travel without TLS. Kits carry it, so it imports little."""

from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
