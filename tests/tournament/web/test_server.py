import pytest

from croupier import InputError
from croupier_tournament.web.server import serve


@pytest.mark.parametrize(("key", "message"), [("key", "must be a PEM"), ("lost", "lost")])
def test_bad_tls_files_are_refused_before_anything_is_announced(write, tmp_path, key, message):
    write("key", "not a key")
    with pytest.raises(InputError, match=message):
        serve(None, "127.0.0.1", 0, pytest.fail, (write("cert", "not one"), tmp_path / key))
