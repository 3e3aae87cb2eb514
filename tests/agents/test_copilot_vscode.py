import pytest
from stores import Chat, read_all, said, write_json
from stores import copilot_vscode as vscode
from stores.observed import ask, by_id, events, version

from fzf_ai.agents.copilot_vscode import READER

CHAT = Chat(1, [("first", "one"), ("second", "two")], cwd="/work/my api", title="Old name")
TURNS = [("user", "first"), ("assistant", "one"), ("user", "second"), ("assistant", "two")]
RESPONSE = ["requests", 1, "response"]


def read(home, *more):
    vscode.write(home, CHAT, *more)
    return by_id("copilot-vscode")[CHAT.id]


def write_whole(folder, **fields):
    return write_json(folder / f"{CHAT.id}.json", vscode.state(CHAT, requests=list(vscode.requests(CHAT))) | fields)


def test_facts_and_commands(home):
    result = {"metadata": {"resolvedModel": "gpt-5.1", "promptTokens": 900, "outputTokens": 40}}
    found = read(
        home, {"kind": 1, "k": ["customTitle"], "v": "New"}, {"kind": 1, "k": ["requests", 1, "result"], "v": result}
    )
    assert (said(found), found.tokens) == (TURNS, [900, 40, 0])
    assert (found.facts.cwd, found.facts.title, found.facts.model) == ("/work/my api", "New", "gpt-5.1")
    assert ask(found, "resume") == ["code", "/work/my api"]
    assert "Chat: Show Chats" in ask(found, "caveat")
    assert READER.start("Go on") == ["code", "chat", "Go on"]


def test_a_response_is_cut_before_it_is_extended(home):
    items = [
        {"kind": "thinking", "value": "Hm"},
        {"value": "See "},
        {"kind": "inlineReference", "inlineReference": {"path": "/work/up.py", "scheme": "file"}},
        {"value": " first."},
        {"kind": "progressMessage", "value": "noise"},
        {"kind": "toolInvocationSerialized", "toolId": "run", "toolSpecificData": {"commandLine": {"original": "ls"}}},
        {"value": "\n```\n"},
        {"kind": "textEditGroup", "uri": {"path": "/work/up.py"}},
        {"value": "\n```\n"},
    ]
    found = read(home, {"kind": 2, "k": RESPONSE, "v": items, "i": 0})
    assert events(found)[3:] == [
        *[("reasoning", "Hm"), ("assistant", "See up.py first.")],
        *[("command", "ls"), ("edit", "/work/up.py")],
    ]


def test_undoing_unsetting_and_changes_that_do_not_apply(home):
    found = read(
        home,
        {"kind": 2, "k": ["requests"], "i": 1},
        {"kind": 2, "k": RESPONSE, "v": [{"value": "late"}]},
        {"kind": 2, "k": ["requests", 0, "editedFileEvents"], "v": [{"uri": {"fsPath": "/a"}}]},
        {"kind": 1, "k": ["inputState", "inputText"], "v": "draft"},
        {"kind": 2, "k": ["pendingRequests"], "v": [{"message": "queued"}]},
        {"kind": 3, "k": ["customTitle"]},
    )
    assert events(found) == [*TURNS[:2], ("edit", "/a")]
    assert (found.facts.title, found.facts.model, sum(found.problems.values())) == ("", "gpt-5", 1)


@pytest.mark.parametrize(
    ("window", "cwd", "arguments"),
    [
        ({"workspace": "file:///work/all.code-workspace"}, "/work", ["/work/all.code-workspace"]),
        ({"folder": "vscode-remote://ssh-remote+box/api"}, "", ["--folder-uri", "vscode-remote://ssh-remote+box/api"]),
        ({"folder": "file:///c%3A/api"}, "", ["--folder-uri", "file:///c%3A/api"]),
    ],
)
def test_other_windows(home, window, cwd, arguments):
    before = read(home)
    write_json(vscode.workspace(home, CHAT) / "workspace.json", window)
    found = by_id("copilot-vscode")[CHAT.id]
    assert version(found) != version(before)
    assert (found.facts.cwd, ask(found, "resume")) == (cwd, ["code", *arguments])


@pytest.mark.parametrize(
    ("variable", "folder", "program"),
    [
        ("", "Library/Application Support/Code/User", "code"),
        ("", ".config/Code - Insiders/User", "code-insiders"),
        ("", ".vscode-server-insiders/data/User", "code-insiders"),
        ("XDG_CONFIG_HOME", "other/VSCodium/User", "codium"),
        ("VSCODE_APPDATA", "other/Code/User", "code"),
        ("VSCODE_PORTABLE", "other/user-data/User", "code"),
    ],
)
def test_an_empty_window_of_each_product(home, monkeypatch, variable, folder, program):
    if variable:
        monkeypatch.setenv(variable, str(home / "other"))
    write_whole(home / folder / "globalStorage/emptyWindowChatSessions", workingDirectory="file:///work/api")
    found = by_id("copilot-vscode")[CHAT.id]
    assert (said(found), found.facts.cwd, ask(found, "resume")) == (TURNS, "/work/api", [program])


def test_the_oldest_shapes(home):
    requests = [
        {"message": "first", "response": "one"},
        {"message": "second", "response": ["t", "wo"]},
        {"message": "?"},
    ]
    write_whole(home / ".config/Code/User/workspaceStorage/no-workspace/chatSessions", requests=requests)
    assert said(by_id("copilot-vscode")[CHAT.id]) == [*TURNS, ("user", "?")]


def test_the_log_wins_and_every_copy_belongs_to_the_conversation(home):
    log = vscode.write(home, CHAT)
    whole = write_whole(log.parent)
    (found,) = read_all("copilot-vscode")
    copy = write_whole(log.parents[2] / "saved/chatSessions")
    assert found.source.path == str(log)
    assert set(ask(found, "files")) == {str(log), str(whole), str(copy)}
