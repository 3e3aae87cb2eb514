import json

import pytest
import zstandard
from running import found as ids_found
from running import listed
from stores import Chat, iso, read_all, said, write_json, write_lines
from stores.codex import path, record, records, write
from stores.observed import ask, by_id, events, version

from fzf_ai.agents.codex import READER

CHAT, FORK = Chat(1), Chat(5)  # ids are ordered by time, as these are by number
OPENING = [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
LATER = CHAT.start + 100
PATCH = "*** Begin Patch\n*** Update File: a.py\n+x\n*** End Patch"


def event(kind, **fields):
    return record(LATER, "event_msg", type=kind, **fields)


def item(kind, **fields):
    return event("item_completed", item={"type": kind, **fields})


def tokens(total, last):
    def usage(calls):
        return {"input_tokens": 50 * calls, "cached_input_tokens": 40 * calls, "output_tokens": 5 * calls}

    return event("token_count", info={"total_token_usage": usage(total), "last_token_usage": usage(last)})


def model_view(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def turn(number, word, total):
    """Four paginated records."""
    return [
        event("task_started", turn_id=Chat(number).id),
        item("UserMessage", content=[{"type": "text", "text": word}]),
        item("AgentMessage", content=[{"type": "Text", "text": word.upper()}]),
        tokens(total, 1),
    ]


def write_paginated(home, chat, *lines, rollout="", base=None, **header):
    """`base` is the id of the earlier rollout and the first ordinal that is not taken from it."""
    if base:
        header["history_base"] = {"thread_id": base[0], "end_ordinal_exclusive": base[1]}
    header = {"id": chat.id, "cwd": chat.cwd, "source": "vscode", "history_mode": "paginated"} | header
    numbered = enumerate([record(chat.start, "session_meta", **header), *lines], base[1] if base else 0)
    ordered = [{"timestamp": line["timestamp"], "ordinal": ordinal} | line for ordinal, line in numbered]
    return write_lines(path(home, chat, rollout), ordered)


def prompts(found):
    return [text for role, text in said(found) if role == "user"]


def compress(file):
    packed = file.with_name(file.name + ".zst")
    packed.write_bytes(zstandard.compress(file.read_bytes()))
    return packed


def archive(home, file):
    (home / ".codex/archived_sessions").mkdir(exist_ok=True)
    return file.rename(home / ".codex/archived_sessions" / file.name)


def test_reads_a_classic_conversation(home):
    write(
        home,
        CHAT,
        event("agent_reasoning", text="Hmm"),
        record(LATER, "response_item", type="function_call", name="shell", arguments='{"command":["sh","-c","make"]}'),
        record(LATER, "response_item", type="function_call_output", output="noise"),
        record(LATER, "response_item", type="custom_tool_call", name="apply_patch", input=PATCH),
        record(LATER, "response_item", **model_view("assistant", "A compaction summary")),
        record(LATER, "compacted", replacement_history=[model_view("user", "noise")]),
        event("task_complete", last_agent_message="noise"),
        event("user_message", message="<user_shell_command>noise</user_shell_command>"),
        event("user_message", message="# Open tabs: noise\n## My request for Codex:\nFix it"),
        *(tokens(1, 1), tokens(1, 1), tokens(2, 1), event("token_count", info=None)),
    )
    [found] = read_all("codex")
    tools = [("command", "make"), ("tool", "a.py"), ("edit", "a.py")]
    assert events(found) == [*OPENING, ("reasoning", "Hmm"), *tools, ("user", "Fix it")]
    facts = found.facts
    assert (facts.id, facts.cwd, facts.branch, facts.model) == (CHAT.id, "/work/shop", "main", "gpt-6")
    assert (found.tokens, found.problems, found.unknown_types) == ([20, 10, 80], {}, {})


def test_reads_a_paginated_conversation(home):
    write_paginated(
        home,
        CHAT,
        record(LATER, "response_item", **model_view("user", "# AGENTS.md instructions noise")),
        *turn(2, "one", 1),
        record(LATER, "response_item", type="custom_tool_call", name="exec", input="await tools.noise()"),
        item("CommandExecution", command=["bash", "-lc", "make"]),
        item("CommandExecution", command=["ls"], source="user_shell"),
        record(LATER, "response_item", type="custom_tool_call", name="apply_patch", input=PATCH, call_id="c1"),
        item("FileChange", id="c1", changes={"a.py": {}}),
        item("FileChange", id="c2", changes={"b.py": {}}),
        item("ContextCompaction"),
    )
    [found] = read_all("codex")
    edits = [(kind, file) for file in ("a.py", "b.py") for kind in ("tool", "edit")]
    assert events(found) == [("user", "one"), ("assistant", "ONE"), ("command", "make"), *edits]
    assert (found.facts.automated, found.problems, found.unknown_types) == (False, {}, {})


def test_the_latest_directory_and_policy_count(home):
    policy = {"approval_policy": "never", "sandbox_policy": {"type": "danger-full-access"}}
    write(home, CHAT, record(LATER, "turn_context", cwd="/moved", **policy))
    [found] = read_all("codex")
    assert (found.facts.cwd, found.facts.auto_approve) == ("/moved", True)
    assert found.facts.directories == ("/work/shop", "/moved")


def test_a_rename_is_in_the_index_alone_and_changes_only_its_thread(home):
    write(home, Chat(1, title="Made"))
    write(home, Chat(2, title="Other"))
    before = by_id("codex")
    with (home / ".codex/session_index.jsonl").open("a") as index:
        index.write("{torn\n" + json.dumps({"id": CHAT.id, "thread_name": "Mine"}) + "\n")
    after = by_id("codex")
    assert [(id, after[id].facts.title) for id in after if version(after[id]) != version(before[id])] == [
        (CHAT.id, "Mine")
    ]


def test_headless_runs_are_automated_and_subagents_never_rows(home):
    write(home, Chat(1, automated=True))
    write(home, Chat(2), *records(CHAT), source={"subagent": {"thread_spawn": {}}}, session_id=CHAT.id)
    write(home, Chat(3), source={"subagent": "review"})
    write_lines(home / ".codex/packages/x" / path(home, Chat(4)).name, records(Chat(4)))
    assert [(row["id"], row["automated"]) for row in listed("--all")] == [(CHAT.id, True)]


@pytest.mark.parametrize("archived", [False, True])
def test_a_compressed_file_is_read_unless_it_has_a_plain_twin(home, archived):
    file = archive(home, write(home, CHAT)) if archived else write(home, CHAT)
    packed = compress(file)
    assert [found.source.path for found in read_all("codex")] == [str(file)]
    file.unlink()
    [found] = read_all("codex")
    assert (found.source.path, said(found), found.facts.archived) == (str(packed), OPENING, archived)
    assert found.offset == 0


def test_a_classic_fork_is_not_charged_for_its_copies(home):
    def classic_turn(number, word, total):
        return event("task_started", turn_id=Chat(number).id), event("user_message", message=word), tokens(total, 1)

    copies = [next(records(Chat(1, cwd="/parent"))), *classic_turn(2, "one", 1), *classic_turn(3, "two", 2)]
    write(home, Chat(5, []), *copies, *classic_turn(6, "own", 3), forked_from_id=CHAT.id)
    [fork] = read_all("codex")
    assert (fork.facts.id, fork.facts.parent, fork.facts.cwd) == (FORK.id, CHAT.id, "/work/shop")
    assert (prompts(fork), fork.tokens) == (["one", "two", "own"], [10, 5, 40])


@pytest.mark.parametrize("own_turns", [0, 1])
def test_a_paginated_fork_takes_its_start_from_its_parent(home, own_turns):
    write_paginated(home, CHAT, *turn(2, "one", 1), *turn(3, "two", 2), *turn(7, "later", 3))
    lines = turn(6, "own", 3) * own_turns
    write_paginated(home, FORK, *lines, base=(CHAT.id, 9), forked_from_id=CHAT.id, cwd="/fork")
    parent, fork = by_id("codex")[CHAT.id], by_id("codex")[FORK.id]
    assert (prompts(fork), fork.facts.cwd) == (["one", "two", *["own"] * own_turns], "/fork")
    assert (fork.tokens, parent.tokens) == ([10 * own_turns, 5 * own_turns, 40 * own_turns], [30, 15, 120])


def test_a_fork_follows_its_parent_into_the_archive_and_outlives_it(home):
    parent = write_paginated(home, CHAT, *turn(2, "walrus", 1))
    write_paginated(home, FORK, *turn(6, "own", 2), base=(CHAT.id, 5), forked_from_id=CHAT.id)
    assert len(ids_found("walrus")) == 2
    packed = compress(parent := archive(home, parent))
    parent.unlink()
    assert len(ids_found("walrus")) == 2
    packed.unlink()
    assert [(row["id"], row["title"]) for row in listed()] == [(FORK.id, "own")]


def test_chained_rewinds_are_one_conversation(home):
    second, third = Chat(4).id, Chat(7).id
    after_clocks_went_back = Chat(1, start=CHAT.start - 1800)
    files = [
        write_paginated(home, CHAT, *turn(2, "one", 1), *turn(3, "dropped", 2)),
        write_paginated(home, CHAT, *turn(5, "two", 2), *turn(6, "dropped", 3), rollout=second, base=(CHAT.id, 5)),
        write_paginated(home, after_clocks_went_back, *turn(8, "three", 3), rollout=third, base=(second, 10)),
    ]
    [found] = read_all("codex")
    assert (found.facts.id, prompts(found), found.tokens) == (CHAT.id, ["one", "two", "three"], [30, 15, 120])
    assert sorted(ask(found, "files")) == sorted(map(str, files))


def test_a_rewound_fork_is_still_a_fork(home):
    write_paginated(home, CHAT, *turn(2, "one", 1))
    write_paginated(home, FORK, *turn(6, "dropped", 2), base=(CHAT.id, 5), forked_from_id=CHAT.id)
    write_paginated(home, FORK, *turn(8, "own", 2), rollout=Chat(7).id, base=(FORK.id, 6))
    fork = by_id("codex")[FORK.id]
    assert (prompts(fork), fork.facts.parent, fork.tokens) == (["one", "own"], CHAT.id, [10, 5, 40])


def test_bases_that_form_a_loop(home):
    write_paginated(home, CHAT, *turn(2, "one", 1), base=(FORK.id, 99))
    write_paginated(home, FORK, *turn(6, "own", 1), base=(CHAT.id, 0))
    found = by_id("codex")[CHAT.id]
    assert (prompts(found), found.problems) == (["own", "one"], {"its earlier part is missing": 1})


BARE = [
    model_view("user", "<environment_context><cwd>/old</cwd></environment_context>"),
    model_view("user", "<user_instructions>noise</user_instructions>"),
    *(model_view(*message) for message in OPENING),
]


@pytest.mark.parametrize("layout", ["bare", "document"])
def test_the_2025_layouts_can_be_read_but_not_resumed(home, layout):
    header = {"id": CHAT.id, "timestamp": iso(CHAT.start), "instructions": "noise"}
    items = [*BARE, {"type": "function_call", "name": "shell", "arguments": '{"command":["ls"]}'}]
    if layout == "bare":
        write_lines(path(home, CHAT), [header, {"record_type": "state"}, *items])
    else:
        write_json(home / f".codex/sessions/rollout-2025-04-20-{CHAT.id}.json", {"session": header, "items": items})
    [found] = read_all("codex")
    assert (events(found), found.facts.id, found.facts.cwd) == ([*OPENING, ("command", "ls")], CHAT.id, "/old")
    assert (ask(found, "resume"), ask(found, "fork"), "2025" in ask(found, "caveat")) == (None, None, True)


def test_an_envelope_without_events_is_read_from_the_models_view(home):
    write(home, Chat(1, []), *(record(LATER, "response_item", **message) for message in BARE))
    [found] = read_all("codex")
    assert (said(found), found.offset) == (OPENING, 0)


def test_commands_and_another_home(home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "work/.codex"))
    write(home, Chat(2))
    write(home / "work", CHAT)
    [found] = read_all("codex")
    assert (ask(found, "resume"), ask(found, "fork")) == (["codex", "resume", CHAT.id], ["codex", "fork", CHAT.id])
    assert ask(found, "resume_in", "/new") == ["codex", "resume", "-C", "/new", CHAT.id]
    assert READER.start("Go on") == ["codex", "--", "Go on"]
