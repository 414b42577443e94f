"""Finding runs by their words."""

from tests.review.conftest import WRONG, ask, claim_with, edit, share


def found(user, q, **filters):
    reply = user.get("/v1/runs", params={"q": q, **filters}).raise_for_status()
    return [run["id"] for run in reply.json()["items"]]


def test_questions_and_answers_are_found_in_any_script_and_a_query_is_only_words(people, model):
    user = people[0]
    answered = ask(user)["id"]
    model.script("FetchDecision", {"fetch": False})
    model.script("writer", "Noted.")
    questions = [
        "Did the WHO warn Zürich’s ports?",
        "港口罢工的最新消息",
        "Забастовка докеров",
        "L'inflation à 3.5% or not near",
    ]
    who, chinese, russian, french = (
        ask(user, text, f"t{n}")["id"] for n, text in enumerate(questions)
    )
    for q, expected in {
        "trader COSTS": [answered],
        "1200 docker": [answered],
        "port": [who, answered],
        "who zurich": [who],
        "罢工": [chinese],
        "港": [chinese],
        "забастовки": [russian],
        "inflation 3.5": [french],
        "inflation 5.3": [],
        "traders zurich": [],
        '"inflation" OR NOT NEAR(': [french],
        "-zurich* & !warn:*": [who],
        "'; -- \\ % _": [],
        "unsupported": [],
    }.items():
        assert found(user, q) == expected, q
    assert found(user, "port", thread_id="t") == [answered]
    assert found(user, "port", kind="brief") == []
    page = user.get("/v1/runs", params={"q": "noted", "limit": 3}).json()
    assert [run["id"] for run in page["items"]] == [french, russian, chinese]
    assert found(user, "noted", cursor=page["next"]) == [who]
    for bad in "a\0b", "x" * 1001:
        assert user.get("/v1/runs", params={"q": bad}).status_code == 422


def test_a_search_covers_what_the_user_may_read_and_no_more(people):
    owner, reader, stranger = people
    first, private, own = ask(owner), ask(owner, thread_id="other"), ask(reader)
    share(owner, first, user=reader.name)
    second = edit(owner, first, {"claim": claim_with(first, WRONG)["id"], "text": "Herring rots"})
    assert found(reader, "dockers") == [second["id"], own["id"], first["id"]]
    assert found(reader, "mayor", shared=True) == [first["id"]]
    assert found(reader, "dockers", shared=False) == [own["id"]]
    assert found(reader, "herring") == found(owner, "herring") == [second["id"]]
    assert found(stranger, "dockers") == []
    owner.delete("/v1/threads/t")
    assert (found(owner, "dockers"), found(reader, "herring")) == ([private["id"]], [])
