import pytest
from shells import PROMPT, SHELLS, open_shell
from tools.completions import FOLDER, files

from fzf_ai.resume.command import quote

LOAD = {
    "bash": 'for file in {}/*; do source "$file"; done',
    "fish": "set --prepend fish_complete_path {}",
    "zsh": "fpath=({} $fpath); autoload -U compinit; compinit -u -D",
}
# What is typed before Tab, and what it adds.
CASES = {
    "fzf-ai doct": "or",
    "fzf-ai antig": "ravity",
    "fzf-ai claude antig": "ravity",
    "fzf-ai --loo": "p",
    "fzf-ai -a gem": "ini",
    "fzf-ai --agent=gem": "ini",
    "fzf-ai -d proj": "ects/",
    "fzf-ai init z": "sh",
    "fzf-ai mark --unp": "in",
    "fzf-ai mark abc --state blo": "cked",
    "fzf-ai-index --content ma": "tch",
    "fzf-ai-index --json antig": "ravity",
    "fzf-ai-preview abc --reas": "oning",
    "fzf-ai-resume abc --in code": "x",
    "fzf-ai claude doct": "",
    "fzf-ai mark --loo": "",
    "fzf-ai -q antig": "",
    "fzf-ai -- antig": "",
}


def test_the_files_are_up_to_date():
    on_disk = {str(path.relative_to(FOLDER)): path.read_text(encoding="utf-8") for path in FOLDER.glob("*/*")}
    assert on_disk == files(), "run `make completions`"


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(shell, home):
    (home / "projects").mkdir()
    (home / "projects.txt").touch()
    with open_shell(shell, LOAD[shell].format(quote(str(FOLDER / shell)))) as terminal:
        for typed, added in CASES.items():
            terminal.wait_for(PROMPT, absent=["@"])
            terminal.type(f"{typed}\t@")
            assert terminal.wait_for("@").partition("@")[0].strip() == f"{PROMPT} {typed}{added}"
            terminal.press("C-u")
