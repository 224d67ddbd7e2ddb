import pytest

from tests.conftest import headless
from tests.mail.servers import AUTHORITY, PASSWORD, USER


@pytest.fixture
def account(new_driver, runtime, shared_home, tmp_path):
    """Starts a session on a mail server's port. Each keyword sets an ORVIMA_MAIL_ variable."""
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")

    def start(port, others=None, **given):
        usual = {"user": USER, "password": PASSWORD, "ca_file": str(tmp_path / "ca.pem")}
        usual |= {"smtp_host": f"localhost:{port}", "imap_host": "localhost", "imap_port": str(port)}
        variables = {f"ORVIMA_MAIL_{name.upper()}": value for name, value in (usual | given).items()}
        return new_driver(
            headless(shared_home, "browse,mail", ORVIMA_APPROVAL_WAIT="0", **variables, **others or {}), runtime
        )

    return start
