import pytest

from tests.conftest import headless


@pytest.fixture
def new_media(new_driver, runtime, shared_home, site):
    def start(*allowed):
        settings = headless(shared_home, "browse,media", ORVIMA_YOUTUBE_URL=f"http://127.0.0.1:{site.port}")
        return new_driver(settings._replace(allowed_sites=allowed, approval_wait=0), runtime)

    return start


@pytest.fixture
def media(new_media):
    return new_media()
