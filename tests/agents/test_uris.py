import pytest

from fzf_ai.agents.shared.uris import local_path


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///work/a%20b/%E8%A8%AD", "/work/a b/設"),
        ("file://localhost/work", "/work"),
        ("file://server/share", ""),
        ("vscode-remote://ssh/work", ""),
        ("/work", ""),
    ],
)
def test_local_path(uri, path):
    assert local_path(uri) == path
