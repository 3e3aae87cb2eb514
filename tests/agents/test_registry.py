import json

import pytest
from running import configure, run
from stores import Chat, opencode, read_all, store, write_lines

from fzf_ai.agents.registry import BUILT_IN, agents


@pytest.mark.parametrize(
    ("name", "root", "variables"),
    [
        ("claude", "/x/work", {"CLAUDE_CONFIG_DIR": "/x/work"}),
        ("kimi", "/x/.kimi", {"KIMI_SHARE_DIR": "/x/.kimi"}),
        ("kimi", "/x/.kimi-code", {"KIMI_CODE_HOME": "/x/.kimi-code"}),
        ("kiro", "/x/.local/share/kiro-cli", {"XDG_DATA_HOME": "/x/.local/share"}),
        ("kiro", "/x/work", {"KIRO_HOME": "/x/work"}),
        ("crush", "/x/.local/share/crush", {"CRUSH_GLOBAL_DATA": "/x/.local/share/crush"}),
        ("goose", "/x/data", {"GOOSE_PATH_ROOT": "/x"}),
        ("goose", "/x/goose", {"XDG_DATA_HOME": "/x"}),
        ("droid", "/x/.factory", {"FACTORY_HOME_OVERRIDE": "/x"}),
        ("droid", "/x/work", {}),
        ("antigravity", "/x/work", {}),
    ],
)
def test_the_variable_that_names_a_root(name, root, variables):
    assert agents()[name].variables_selecting(root) == variables


def test_default_roots_need_no_variable():
    assert [root for agent in BUILT_IN for root in agent.default_roots() if agent.variables_selecting(root)] == []


@pytest.mark.parametrize(
    ("name", "variable", "folder"),
    [("kiro", "KIRO_HOME", ".kiro"), ("qwen", "QWEN_RUNTIME_DIR", ".qwen"), ("cursor", "CURSOR_CONFIG_DIR", ".cursor")],
)
def test_a_variable_that_leads_away_is_set_back(home, monkeypatch, name, variable, folder):
    monkeypatch.setenv(variable, "/elsewhere")
    assert {"/elsewhere", str(home / folder)} <= set(agents()[name].default_roots())
    assert agents()[name].variables_selecting(str(home / folder))[variable] == str(home / folder)
    assert agents()[name].variables_selecting("/elsewhere") == {}


def test_a_stronger_variable_that_cannot_name_the_root_is_emptied(monkeypatch):
    monkeypatch.setenv("GOOSE_PATH_ROOT", "/elsewhere")
    assert agents()["goose"].variables_selecting("/x/goose") == {"GOOSE_PATH_ROOT": "", "XDG_DATA_HOME": "/x"}


@pytest.mark.parametrize(
    ("name", "variable"), [("opencode", "OPENCODE_DB"), ("goose", "GOOSE_PATH_ROOT"), ("goose", "XDG_DATA_HOME")]
)
def test_relative_values_that_do_not_mean_our_directory(monkeypatch, name, variable):
    roots = agents()[name].default_roots()
    monkeypatch.setenv(variable, "relative")
    assert agents()[name].default_roots() == roots


def resume_variables(name, root, id):
    configure(f'[agents.{name}]\nroots = ["{root}"]')
    return json.loads(run("fzf-ai-resume", "--json", id).stdout)["env"]


@pytest.mark.parametrize("name", [agent.name for agent in BUILT_IN if "$" in "".join(agent.locations)])
def test_a_second_account_resumes_with_its_store_selected(home, monkeypatch, name):
    chat = Chat(1, cwd=str(home))
    store(name).write(home / "second", chat)
    with monkeypatch.context() as as_second:
        as_second.setenv("HOME", str(home / "second"))
        [root] = {found.root for found in read_all(name)}
    assert root not in agents()[name].default_roots()
    for variable, value in resume_variables(name, root, chat.id).items():
        monkeypatch.setenv(variable, value)
    assert [found.root for found in read_all(name)] == [root]


def test_opencode_in_a_folder_of_any_name_is_given_its_database(home):
    file = opencode.write(home, Chat(1, cwd=str(home)), file=home / "work/opencode.db")
    assert resume_variables("opencode", home / "work", Chat(1).id) == {"OPENCODE_DB": str(file)}


def test_the_older_kimi_in_a_folder_of_any_name_is_given_its_own_variable(home):
    write_lines(home / "work/sessions/0123/old/context.jsonl", [{"role": "user", "content": "Hello there"}])
    assert resume_variables("kimi", home / "work", "old") == {"KIMI_SHARE_DIR": str(home / "work")}
