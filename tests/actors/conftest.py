import pytest
from millbrook import village


@pytest.fixture
async def world():
    async with village() as opened:
        yield opened


@pytest.fixture
def db(tmp_path):
    return tmp_path / "millbrook.db"
