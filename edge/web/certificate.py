"""The console's own TLS certificate."""

import socket
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from edge.files import replacing

FILE_NAME = "tls.pem"  # in the state folder: the key, and then the certificate


def certificate_in(folder: Path) -> Path:
    """The certificate is made once, so that a browser that has accepted it notices any other."""
    path = folder / FILE_NAME
    if not path.exists():
        with replacing(path) as file:
            file.write(_self_signed(socket.gethostname()))
    return path


def fingerprint(path: Path) -> str:
    return x509.load_pem_x509_certificate(path.read_bytes()).fingerprint(hashes.SHA256()).hex(":")


def _self_signed(host: str) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"Foveagate {host}"[:64])])
    names = [x509.DNSName(each) for each in (host, f"{host}.local", "localhost")]
    # Fixed dates, because an offline door's clock may be wrong.
    start, end = datetime(2020, 1, 1, tzinfo=UTC), datetime(2099, 1, 1, tzinfo=UTC)
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), start, end
        )
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return secret + certificate.public_bytes(Encoding.PEM)
