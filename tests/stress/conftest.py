import pytest
from running import ORIGINAL_ENVIRONMENT


@pytest.fixture
def scale():
    """Chooses between a quick sample and, with FZFAI_STRESS=1, the full size."""
    return lambda quick, full: full if ORIGINAL_ENVIRONMENT.get("FZFAI_STRESS") == "1" else quick
