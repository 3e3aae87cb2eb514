import json

import pytest
from running import listed
from stores import Chat, read_all, said, write_json, write_lines, write_text
from stores.claude import path, record, records, write
from stores.observed import ask, by_id, events

from fzf_ai.agents.claude import READER
from fzf_ai.agents.scan import Scan

CHAT = Chat(1, id="one")
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
LATER = CHAT.start + 100
CAVEAT = "<local-command-caveat>Run locally</local-command-caveat>"


def user(content, **fields):
    return record(CHAT, "user", content, LATER, **{"parentUuid": "earlier"} | fields)


def reply(*blocks, **message):
    line = record(CHAT, "assistant", list(blocks), LATER, parentUuid="earlier")
    return line | {"message": line["message"] | message}


def text(words):
    return {"type": "text", "text": words}


def attachment(kind, **fields):
    return {"parentUuid": "earlier", "attachment": {"type": kind, **fields}, "type": "attachment"}


def command(name, arguments=""):
    return f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>"


def read(home, *more):
    write(home, CHAT, *more)
    [found] = read_all("claude")
    assert (found.problems, found.unknown_types) == ({}, {})
    return found


def test_reads_a_conversation(home):
    found = read(
        home,
        reply({"type": "thinking", "thinking": "Hmm"}),
        reply({"type": "tool_use", "name": "Bash", "input": {"command": "make"}}),
        reply({"type": "tool_use", "name": "Write", "input": {"file_path": "/a.py"}}, model="opus"),
        {"type": "cost-state", "totalCostUSD": 0.5},
    )
    assert events(found) == [*OPENING, ("reasoning", "Hmm"), ("command", "make"), ("tool", "/a.py"), ("edit", "/a.py")]
    facts = found.facts
    assert (facts.id, facts.cwd, facts.branch, facts.model, facts.cost) == ("one", "/work/shop", "main", "opus", 0.5)


@pytest.mark.parametrize(
    "line",
    [
        user("noise", isMeta=True),
        user("noise", isCompactSummary=True),
        user("noise", isSidechain=True),
        user("noise", origin={"kind": "task-notification"}),
        user([{"tool_use_id": "t", "type": "tool_result", "content": "noise"}]),
        user([{"type": "tool_result", "content": "noise"}, text("noise")]),
        user([text("noise"), {"type": "tool_result", "content": "noise"}]),
        user(command("/rename", "noise")),
        *(user(f"<{tag}>noise</{tag}>") for tag in ("local-command-stdout", "bash-input", "bash-stdout")),
        *(user(f"<{tag}>noise</{tag}>") for tag in ("system-reminder", "ide_selection", "user-prompt-submit-hook")),
        user('<teammate-message from="x">noise</teammate-message>'),
        user([text("[Request interrupted by user for tool use]")]),
        reply(text("No response requested."), model="<synthetic>"),
        attachment("skill_listing", prompt="noise"),
        attachment("queued_command", prompt="noise", commandMode="bash"),
        attachment("queued_command", prompt="noise", commandMode="prompt", origin={"kind": "task-notification"}),
        {"type": "api-request-blob", "message": {"role": "user", "content": "noise"}},
        {"type": "last-prompt", "lastPrompt": "noise"},
        {"type": "queue-operation", "content": "noise"},
    ],
)
def test_what_is_no_conversation(home, line):
    assert said(read(home, line)) == OPENING


@pytest.mark.parametrize(
    ("line", "typed"),
    [
        (attachment("queued_command", prompt="Also this", commandMode="prompt", origin={"kind": "human"}), "Also this"),
        (attachment("queued_command", prompt=[text("Also this"), {"type": "image"}]), "Also this"),
        (user("<command-message>triage</command-message>\n" + command("/triage", "the total")), "/triage the total"),
        (user(command("/review")), "/review"),
        (user([text("<ide_opened_file>a.py</ide_opened_file>"), text("Fix it")]), "Fix it"),
        (user("<system-reminder>noise</system-reminder>\nFix it"), "Fix it"),
        (user('Why {"tool_use_id": 1} and "attachment":{"type":"x"}?'), None),
    ],
)
def test_what_the_person_typed(home, line, typed):
    assert said(read(home, line)) == [*OPENING, ("user", typed or line["message"]["content"])]


def test_files_without_a_prompt_are_not_listed(home):
    write(home, Chat(1, [], id="left"), user(command("/exit")))
    write(home, Chat(2, [], id="new-built-in"), user(CAVEAT, isMeta=True, uuid="earlier"), user(command("/stats")))
    write_text(path(home, Chat(3)), "")
    write(home, Chat(4, [], id="skill"), user(CAVEAT, isMeta=True, uuid="earlier"), user(command("/plan", "the move")))
    assert [(row["id"], row["title"]) for row in listed("--all")] == [("skill", "/plan the move")]


def test_old_key_order_and_spaced_json(home):
    result = user([{"type": "tool_result", "content": "noise"}])
    lines = [{"cwd": "/old", "version": "2.1.20"} | line for line in (*records(CHAT), result)]
    for line in lines:
        del line["entrypoint"]
    write_text(path(home, CHAT), "".join(json.dumps(line) + "\n" for line in lines))
    [found] = read_all("claude")
    assert (said(found), found.facts.automated) == (OPENING, False)


def test_the_first_directory_and_the_file_name_count(home):
    moved = user("Go on", cwd="/elsewhere", gitBranch="HEAD", sessionId="other", session_id="other")
    facts = read(home, moved).facts
    assert (facts.id, facts.cwd, facts.branch) == ("one", "/work/shop", "main")
    assert facts.directories == ("/work/shop", "/elsewhere")


def test_a_directory_on_a_first_record_that_is_no_message(home):
    write_lines(path(home, CHAT), [attachment("hook_success") | {"parentUuid": None, "cwd": "/first"}, user("Go on")])
    assert by_id("claude")["one"].facts.cwd == "/first"


@pytest.mark.parametrize(
    ("names", "title"),
    [
        ([("summary", "Old")], "Old"),
        ([("ai-title", "Made"), ("summary", "Old"), ("ai-title", "Remade")], "Remade"),
        ([("custom-title", "First"), ("custom-title", "Mine"), ("ai-title", "Made")], "Mine"),
        ([("ai-title", "Made"), ("custom-title", "Mine"), ("custom-title", "")], "Made"),
    ],
)
def test_the_best_title_wins_wherever_it_lies(home, names, title):
    keys = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
    filler = user([{"type": "tool_result", "content": "x " * 600_000}])
    assert read(home, filler, *({"type": kind, keys[kind]: name} for kind, name in names), filler).facts.title == title


def test_usage_is_counted_once_for_each_reply(home):
    usage = {"input_tokens": 10, "cache_creation_input_tokens": 3, "cache_read_input_tokens": 40}
    blocks = [("a", 1), ("a", 5), ("a", 5), ("b", 7)]
    lines = [reply(text("Part"), id=id, usage=usage | {"output_tokens": output}) for id, output in blocks]
    assert read(home, *lines).tokens == [26, 12, 80]


def test_a_branch_names_its_parent_and_is_not_charged_for_its_copies(home):
    copied = reply(text("Copied"), id="a", usage={"output_tokens": 5}) | {"forkedFrom": {"sessionId": "parent"}}
    found = read(home, copied, reply(text("Own"), id="b", usage={"output_tokens": 7}))
    assert (found.facts.parent, found.tokens) == ("parent", [0, 7, 0])
    assert said(found)[2:] == [("assistant", "Copied"), ("assistant", "Own")]


def test_a_forked_session_is_known_by_who_asked_for_its_replies(home):
    replies = [
        reply(text("Said"), id=asker, usage={"output_tokens": tokens}) | {"requestSessionId": asker}
        for asker, tokens in (("grandparent", 3), ("parent", 5), ("one", 7))
    ]
    found = read(home, *replies)
    assert (found.facts.parent, found.tokens, len(said(found))) == ("parent", [0, 7, 0], 5)


@pytest.mark.parametrize("odd", [{"usage": "none"}, {"usage": {"output_tokens": "many"}}, {"model": None, "id": 7}])
def test_a_field_of_an_unexpected_type_does_not_cost_the_reply(home, odd):
    assert said(read(home, reply(text("Kept"), **odd)))[-1] == ("assistant", "Kept")


@pytest.mark.parametrize(
    ("entrypoints", "automated"),
    [(["sdk-cli"], True), (["sdk-py"], True), (["claude-vscode"], False), (["sdk-cli", "cli", "sdk-cli"], False)],
)
def test_a_run_is_automated_until_a_person_joins(home, entrypoints, automated):
    write(home, Chat(1, [], id="one"), *(user("Go on", entrypoint=entrypoint) for entrypoint in entrypoints))
    assert by_id("claude")["one"].facts.automated is automated


@pytest.mark.parametrize(("last", "expected"), [("bypassPermissions", True), ("acceptEdits", False)])
def test_the_last_permission_mode_counts(home, last, expected):
    lines = user("Go on", permissionMode="bypassPermissions"), {"type": "permission-mode", "permissionMode": last}
    assert read(home, *lines).facts.auto_approve is expected


def test_ordered_by_the_last_message_not_by_the_last_record(home):
    write(home, Chat(2, id="newer", start=LATER))
    write(home, CHAT, record(CHAT, "user", command("/exit"), LATER + 900), record(CHAT, "user", "Copied", 1e9))
    assert [row["id"] for row in listed()] == ["newer", "one"]


def test_subagents_are_never_rows_but_go_with_their_parent(home):
    file = write(home, CHAT)
    for name in "agent-old.jsonl", "one/subagents/agent-new.jsonl", "memory/notes.jsonl":
        write_lines(file.parent / name, records(Chat(2)))
    [found] = read_all("claude")
    assert ask(found, "files") == [str(file), str(file.parent / "one")]


def test_a_bad_record_costs_only_itself(home):
    file = write(home, CHAT, {"type": "user", "message": 3}, {"type": "novelty"})
    write_text(file, file.read_text() + "{torn\n" + json.dumps(user("Still here")) + '\n{"type":"us')
    [found] = read_all("claude")
    assert said(found) == [*OPENING, ("user", "Still here")]
    assert (sum(found.problems.values()), found.unknown_types, found.ends_torn) == (2, {"novelty": 1}, True)


def test_commands(home):
    found = read(home)
    assert ask(found, "resume") == ask(found, "resume_in", "/new") == ["claude", "--resume", "one"]
    assert ask(found, "fork") == ["claude", "--resume", "one", "--fork-session"]
    assert READER.start("Go on") == ["claude", "--", "Go on"]


def test_another_folder_with_its_locks_and_retention(home, monkeypatch):
    root = home / "work/.claude"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(root))
    write(home, Chat(2))
    write(home / "work", CHAT)
    write_json(root / "sessions/7.json", {"pid": 7, "sessionId": "one"})
    write_json(root / "sessions/8.json", {"pid": 8})
    assert (list(by_id("claude")), READER.retention_days(Scan(str(root)))) == (["one"], (30, "cleanupPeriodDays"))
    assert [(entry.id, entry.pid) for entry in READER.running(Scan(str(root)))] == [("one", 7)]
    write_json(root / "settings.json", {"cleanupPeriodDays": 90})
    assert READER.retention_days(Scan(str(root)))[0] == 90
