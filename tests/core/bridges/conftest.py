import pytest

from croupier import Host

INSTALLED = list(filter(Host().accepts_defaults, Host().names("game")))


@pytest.fixture(params=[*INSTALLED, "pennies", "high-card"])
def any_ruleset(host, request):
    return host.ruleset(request.param)
