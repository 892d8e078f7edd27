"""Ed25519 signatures on a bundle's manifest, with keys as `openssl` and `ssh-keygen` write them."""

from collections.abc import Callable

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_MAKE_ONE = "Make a pair with: ssh-keygen -t ed25519 -f KEY"


class BadKey(ValueError):
    """The file is not the kind of key that is needed. The message says why."""


def load_private_key(data: bytes, ask_passphrase: Callable[[], str]) -> Ed25519PrivateKey:
    """Read a key in OpenSSH, PEM or DER form. The passphrase is asked for only if the key is encrypted."""
    load: Callable[[bytes, bytes | None], object]
    if b"OPENSSH PRIVATE KEY" in data:
        load = serialization.load_ssh_private_key
    else:
        load = serialization.load_pem_private_key if b"-----" in data else serialization.load_der_private_key
    problem = f"it is not an Ed25519 private key. {_MAKE_ONE}"
    try:
        try:
            key = load(data, None)
        except TypeError:  # The library's way of saying that the key is encrypted.
            problem = "the passphrase is wrong."
            key = load(data, ask_passphrase().encode())
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise BadKey(problem) from error
    if not isinstance(key, Ed25519PrivateKey):
        raise BadKey(f"it is a private key, but not an Ed25519 one. {_MAKE_ONE}")
    return key


def load_public_key(data: bytes) -> Ed25519PublicKey:
    """Read a key in OpenSSH, PEM or DER form."""
    for load in (
        serialization.load_ssh_public_key,
        serialization.load_pem_public_key,
        serialization.load_der_public_key,
    ):
        try:
            key = load(data)
        except (ValueError, UnsupportedAlgorithm):
            continue
        if isinstance(key, Ed25519PublicKey):
            return key
    raise BadKey("it is not an Ed25519 public key, such as the KEY.pub that ssh-keygen writes.")


def is_signed_by(key: Ed25519PublicKey, manifest: bytes, signature: bytes) -> bool:
    try:
        key.verify(signature, manifest)
    except InvalidSignature:
        return False
    return True
